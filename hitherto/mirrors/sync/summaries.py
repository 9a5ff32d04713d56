"""Sessions in a sync. Each travels as its digest, and arrives as one episode."""

import json
from dataclasses import asdict, replace
from typing import Any

from hitherto import templates
from hitherto.capture.intake import Intake, Place
from hitherto.memories.replicas import purged
from hitherto.mirrors import wire
from hitherto.model import Detail, Episode, SessionNews, checksum_of_fields, episode_ref
from hitherto.redact import redact_all
from hitherto.store import Store, episodes, mutes, origins, projects, reverts, sent, sessions, state
from hitherto.store.extracts import VIA
from hitherto.store.projects import Project
from hitherto.store.sessions import Session
from hitherto.views import conversation, digest, digesting
from hitherto.views.digest import Digest

BySession = dict[str, wire.SummaryLine]  # the latest, by item


def item(of: wire.SummaryLine | Session) -> str:
    return sessions.full_name(of.client, of.name)


def stored(db: Store) -> dict[str, Session]:
    """By item. Only the names of plain sessions recur, and those do not travel."""
    return {item(row): row for row in sessions.find(db)}


def news(line: wire.SummaryLine, place: Session | Project) -> SessionNews:
    is_scripted = bool(line.digest and line.digest.is_jobs)
    return SessionNews(line.name, line.client, [place.folder], is_scripted, machine=line.machine)


def receive(intake: Intake, remote: BySession) -> set[str]:
    """Returns the sessions that changed."""
    db, located, changed = intake.db, wire.Locator(intake.db), set()
    rows, ours = stored(db), sent.all_synced(db)
    for name, line in remote.items():
        known = rows.get(name)
        if name in ours or (known and not known.machine) or not (known or line.digest):
            continue
        if line.digest and episodes.by_ref(db, _ref(line)):
            continue
        with db.writing():
            added, project = intake.added, projects.get(db, located.of(line.project))
            if known:
                _drop(db, known, is_forgotten=not line.digest)
            if line.digest:
                place = Place(project.id, project.folder)
                intake.take_session(news(line, project), [_as_episode(line)], place)
            if known:
                sessions.recast(db, known.id, known.folder, news(line, project).scripted)
                sessions.delete_if_empty(db, [known.id])
            if known or intake.added > added:
                changed.add(name)
    return changed


def _drop(db: Store, known: Session, is_forgotten: bool) -> None:
    """Delete its former summary. If it was forgotten, which may be a purge, leave no trace."""
    going = [e.ref for e in episodes.page(db, known.id) if is_forgotten or e.detail.digest]
    episodes.delete(db, going)
    if is_forgotten:
        state.put(db, "has_traces", "1")
        sent.drop_synced(db, f"extracts:{item(known)}")


def unsent(intake: Intake, remote: BySession, host: str) -> BySession:
    """Our summaries that the remote lacks, and an empty one for each session that is gone."""
    db, hidden, found = intake.db, intake.policy.kept_out_sessions(), BySession()
    origin, noted, muted = origins.of_all(db), sent.all_synced(db), mutes.in_all_forms(db)
    for row in sessions.find(db, at_least=sessions.TALK):
        if row.machine or row.client == "plain":
            continue
        there, before = remote.get(name := item(row)), noted.pop(name, "")
        if not row.digest or (row.id in hidden and not (before and there and there.digest)):
            continue
        told: Session | wire.SummaryLine = row
        brief = digest.load(row)
        if row.id in hidden and there and row.ended > there.ended:
            told, brief = there, _as_it_was(db, row, there)
        about = (told.branch, told.ended, told.substance, _for_others(brief, muted))
        line = wire.SummaryLine(origin[row.project_id], row.name, row.client, host, *about)
        if there and not before and _is_no_news(line, there):
            note_sent(db, [line])
        elif not there or before != _checksum(line):
            found[name] = line
    for name, line in remote.items():
        if line.digest and (name in noted or purged.has_session(db, line.client, line.name)):
            found[name] = replace(line, branch="", substance=0, digest=None)
    return found


def _as_it_was(db: Store, row: Session, there: wire.SummaryLine) -> Digest:
    """For a session that went on before it was kept out: what was sent, less what is forgotten."""
    said = [e for e in conversation.of_session(db, row.id) if e.time <= there.ended]
    title = there.digest.title if there.digest and digest.load(row).title else ""
    made = digesting.make(row, said, reverts.of_session(db, row.id))
    return replace(made, title=title, summary="")


def note_sent(db: Store, lines: list[wire.SummaryLine]) -> None:
    with db.writing():
        for line in lines:
            sent.note_synced(db, item(line), _checksum(line))


def _is_no_news(ours: wire.SummaryLine, theirs: wire.SummaryLine) -> bool:
    """Whether the remote's summary is as recent as ours, which may come from an old export."""
    is_same_end = theirs.ended == ours.ended
    return theirs.ended > ours.ended or (is_same_end and theirs.digest in (None, ours.digest))


def _for_others(brief: Digest, muted: set[str]) -> Digest:
    """Without refs, and so without its muted parts, which another machine could not tell."""
    muted = muted - {brief.ref}  # which mutes the whole session
    tasks = [task for task in brief.tasks if task.ref not in muted]
    failing = [failure for failure in brief.failing if failure.ref not in muted]
    return digest.without_refs(replace(brief, tasks=tasks, failing=failing))


def _carried(line: wire.SummaryLine) -> dict[str, Any]:
    """The detail of its episode, from which the session gets its digest here."""
    return {"digest": line.digest and asdict(line.digest), "substance": line.substance}


def _ref(line: wire.SummaryLine) -> str:
    return episode_ref("sync", item(line), line.ended, json.dumps(redact_all(_carried(line))))


def _as_episode(line: wire.SummaryLine) -> Episode:
    text = templates.render("summary", **vars(line) | {"project": line.project.name}).strip()
    ref, name = _ref(line), line.name
    episode = Episode(ref, name, name, line.ended, "summary", "assistant", text, VIA)
    return episode._replace(detail=Detail(**_carried(line)), branch=line.branch)


def _checksum(line: wire.SummaryLine) -> str:
    return checksum_of_fields({"ended": line.ended, "digest": line.digest and asdict(line.digest)})
