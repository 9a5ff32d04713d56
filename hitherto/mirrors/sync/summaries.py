"""Sessions in a sync. Only their digests travel, and each arrives as one episode."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace

from hitherto import templates
from hitherto.capture.intake import Intake, Place
from hitherto.mirrors import wire
from hitherto.model import Detail, Episode, SessionNews, checksum_of_fields, episode_ref
from hitherto.privacy.policy import Policy
from hitherto.redact import redact_all
from hitherto.store import Store, episodes, origins, projects, sent, sessions
from hitherto.views import digest

BySession = dict[str, wire.SummaryLine]  # the latest, by item


def item(line: wire.SummaryLine) -> str:
    return f"session:{line.client}:{line.name}"


def receive(intake: Intake, remote: BySession) -> int:
    db, located, changed = intake.db, wire.Locator(intake.db), 0
    for name, line in remote.items():
        known = next(iter(sessions.find(db, name=line.name, client=line.client)), None)
        if sent.synced(db, name) or (known and not known.machine):
            continue
        episode = _as_episode(line)
        if episode and episodes.by_ref(db, episode.ref):
            continue
        with db.writing():
            added, project = intake.added, located.of(line.project)
            if known:
                episodes.delete_session(db, known.id)
            if episode:
                folder = projects.get(db, project).folder
                session = SessionNews(line.name, line.client, [folder], machine=line.machine)
                session.scripted = bool(line.digest and line.digest.is_jobs)
                intake.take_session(session, [episode], Place(project, folder))
            changed += bool(known) or intake.added > added
    return changed


def unsent(db: Store, remote: BySession, machine: str) -> Iterator[wire.SummaryLine]:
    origin, hidden = origins.of_all(db), Policy(db).kept_out_projects()
    noted = sent.all_synced(db)
    for row in sessions.find(db, at_least=sessions.TALK):
        if row.machine or row.client == "plain":
            continue
        brief = digest.without_refs(digest.load(row)) if row.digest else None
        about = (row.branch, row.ended, row.substance, brief)
        line = wire.SummaryLine(origin[row.project_id], row.name, row.client, machine, *about)
        before = noted.pop(item(line), "") if item(line) in remote else ""
        if not before and item(line) in remote and _is_no_news(line, remote[item(line)]):
            note_sent(db, [line])
        elif brief and before != _checksum(line) and (before or row.project_id not in hidden):
            yield line
    for name in noted.keys() & remote.keys():
        if remote[name].digest:
            yield replace(remote[name], branch="", substance=0, digest=None)


def note_sent(db: Store, lines: list[wire.SummaryLine]) -> None:
    with db.writing():
        for line in lines:
            sent.note_synced(db, item(line), _checksum(line))


def _is_no_news(ours: wire.SummaryLine, theirs: wire.SummaryLine) -> bool:
    """Whether the remote's summary is as recent as ours, which may come from an old export."""
    is_same_end = theirs.ended == ours.ended
    return theirs.ended > ours.ended or (is_same_end and theirs.digest in (None, ours.digest))


def _as_episode(line: wire.SummaryLine) -> Episode | None:
    if not line.digest:
        return None
    carried = redact_all({"digest": asdict(line.digest), "substance": line.substance})
    text = templates.render("summary", **vars(line) | {"project": line.project.name}).strip()
    ref = episode_ref("sync", item(line), line.ended, json.dumps(carried))
    episode = Episode(ref, line.name, line.name, line.ended, "summary", "assistant", text, "sync")
    return episode._replace(detail=Detail(**carried), branch=line.branch)


def _checksum(line: wire.SummaryLine) -> str:
    return checksum_of_fields({"ended": line.ended, "digest": line.digest and asdict(line.digest)})
