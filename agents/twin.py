"""The digital twin: counts of how the user works. A habit is never a permission."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

from hitherto import clock
from hitherto.agents import findings, history
from hitherto.agents.changes import Change, Snapshot
from hitherto.agents.findings import Finding
from hitherto.agents.history import Past
from hitherto.english import cues
from hitherto.model import Episode
from hitherto.privacy.policy import Policy
from hitherto.quoting import code
from hitherto.store import Store, state
from hitherto.text import count
from hitherto.views import tallies
from hitherto.views.tallies import Tallies
from hitherto.work import attempts, results, shell

SESSIONS = 3  # and most of those that changed a file, before something is a habit
PLAN, COMMIT = " plan", " commit"  # two habits, named as no command is
MOST = 12  # languages and tools
_LANGUAGES_TEXT = """
    Python py pyi ipynb; TypeScript ts tsx mts; JavaScript js jsx mjs cjs; Go go; Rust rs; Zig zig;
    Kotlin kt kts; Ruby rb; PHP php; Swift swift; C c h; C++ cpp cc hpp; C# cs; Scala scala;
    Elixir ex exs; Dart dart; Lua lua; R r; Haskell hs; Shell sh bash zsh; SQL sql; HTML html;
    CSS css scss; Vue vue; Svelte svelte; Terraform tf; Markdown md mdx; YAML yml yaml; Java java
"""
LANGUAGES = {
    f".{end}": names[0] for names in map(str.split, _LANGUAGES_TEXT.split(";")) for end in names[1:]
}
_PLUMBING_TEXT = """
    for while done fi else elif case esac export set unset source eval exit read local mkdir rm cp
    mv touch chmod ln tr cut xargs tee date basename dirname kill bash sh break continue yes
"""
_PLUMBING = frozenset(_PLUMBING_TEXT.split())
_TOOL = re.compile(r"[a-z][\w-]{0,19}")


def propose(snapshot: Snapshot) -> Iterator[Change]:
    if not snapshot.changed_projects and state.get(snapshot.db, "tallies"):
        return  # the counts are over all projects, so one that changed means reading them all
    db, counts = snapshot.db, defaultdict[str, Counter[str]](Counter)
    for project in snapshot.projects:
        habits, editing, has_pushed = defaultdict[str, list[str]](list), 0, False
        is_counted = Policy(db).allows_project(project)
        for past in history.read(db, project, history.RECENT_DAYS):
            if past.session.scripted:
                continue
            calls = past.calls
            if is_counted:
                for name, seen in _seen(past, calls).items():
                    counts[name].update(seen)
            if any(map(results.edited, calls)):
                editing += 1
                for habit, ref in _habits(past, calls).items():
                    habits[habit].append(ref)
            has_pushed = has_pushed or any(map(_pushes, calls))
        yield from findings.reconcile(db, "twin", project, _findings(habits, editing, has_pushed))
    if snapshot.is_whole:
        yield from _tally(snapshot, counts)


def _seen(past: Past, calls: list[Episode]) -> dict[str, list[str]]:
    """What a session adds to each tally. A language, a tool or an hour counts once in it."""
    edited = [os.path.splitext(path)[1].lower() for c in calls for path in results.edited(c)]
    programs = {words[0] for call in _passed(calls) for words in attempts.active_steps(call)}
    hours = [clock.local(episode.time).hour for episode in past.episodes if episode.actor == "user"]
    return {
        "sessions": [""] if hours else [],
        "languages": sorted({LANGUAGES[ending] for ending in edited if ending in LANGUAGES}),
        "tools": sorted(name for name in programs - _PLUMBING if _TOOL.fullmatch(name)),
        "hours": sorted(set(map(str, hours))),
    }


def _passed(calls: list[Episode]) -> list[Episode]:
    return [call for call in calls if call.action == "run" and call.outcome == "ok"]


def _habits(past: Past, calls: list[Episode]) -> dict[str, str]:
    """The habits that a session shows, each with the ref of its evidence."""
    found = {check.runner: call.ref for call in _passed(calls) for check in shell.checks(call.text)}
    prompt = None
    for episode in past.episodes:
        if history.is_users_word(episode) and episode.kind == "plan":
            found[PLAN] = episode.ref
        elif history.is_users_word(episode):
            prompt = episode
        elif prompt and episode.detail.commits and _asks_for_commit(prompt.text):
            found[COMMIT] = prompt.ref
    return found


def _asks_for_commit(prompt: str) -> bool:
    return len(prompt) < 200 and bool(cues.ASKS_FOR_COMMIT.search(prompt))


def _pushes(call: Episode) -> bool:
    return call.action == "run" and shell.runs(call.text, "git", "push")


def _findings(habits: dict[str, list[str]], editing: int, has_pushed: bool) -> Iterator[Finding]:
    usual = {name: refs for name, refs in habits.items() if len(refs) >= max(SESSIONS, editing / 2)}
    commands = [name for name in usual if name not in (PLAN, COMMIT)]
    checks = sorted(commands, key=lambda name: -len(usual[name]))[:3]

    def share(name: str) -> str:
        return f"{len(usual[name])} of {editing} sessions"

    if checks:
        listed = " and ".join(f"{code(check)} ({share(check)})" for check in checks)
        evidence = tuple(ref for check in checks for ref in usual[check][-5:])
        text = f"Habit: edits are checked with {listed}"
        yield Finding("habit", "checks", text, evidence, detail={"commands": checks})
    if COMMIT in usual and not has_pushed:
        text = f"Habit: the user asks for the commit ({share(COMMIT)}), and no session has pushed"
        yield Finding("habit", "commit", text, tuple(usual[COMMIT]), importance=0.3)
    if PLAN in usual:
        text = f"Edits follow an approved plan ({share(PLAN)})"
        yield Finding("trait", "plan", text, tuple(usual[PLAN]), importance=0.2)


def _tally(snapshot: Snapshot, counts: dict[str, Counter[str]]) -> Iterator[Change]:
    counted = Tallies(
        sessions=counts["sessions"].total(),
        languages=dict(counts["languages"].most_common(MOST)),
        tools=dict(counts["tools"].most_common(MOST)),
        hours=[counts["hours"][str(hour)] for hour in range(24)],
    )
    if counted != tallies.load(snapshot.db):
        text = f"Count the languages, tools and hours of {count(counted.sessions, 'session')}"
        yield Change("count", text, None, chore=partial(_save, counted=counted))


def _save(db: Store, counted: Tallies) -> None:
    with db.writing():
        state.put(db, "tallies", json.dumps(asdict(counted)))
        state.put(db, "stale", "1")
