"""The causal tracker. It says "followed by", never "caused", and links by identifiers only."""

from collections.abc import Iterator
from dataclasses import replace

from hitherto import clock, quoting
from hitherto.agents import findings
from hitherto.agents.causal import outcomes, renames
from hitherto.agents.causal import trail as trails
from hitherto.agents.causal.outcomes import Sequel
from hitherto.agents.causal.trail import TrackedTask, Trail
from hitherto.agents.changes import Change, Snapshot
from hitherto.agents.findings import Finding
from hitherto.english import stance
from hitherto.english.grammar import stem
from hitherto.quoting import quote
from hitherto.store import Store, episodes, memories
from hitherto.store.memories import Memory
from hitherto.text import count, first_line, one_line
from hitherto.views import commits
from hitherto.writes import Weighing

AUTHOR = "causal"
STEP, BOUND = 0.1, 0.3  # importance for each outcome, and for all together
DAYS_BEFORE, DAYS_AFTER = 1, 14  # around a decision, in which work that names it is its own


def propose(snapshot: Snapshot) -> Iterator[Change]:
    for project in snapshot.changed_projects:
        yield from _track(snapshot.db, project)


def _track(db: Store, project: int) -> Iterator[Change]:
    trail, found = trails.read(db, project), list[Finding]()
    fallouts, told = outcomes.fallouts(trail), set[TrackedTask]()
    by_name = {ref: task for task in trail.tasks for ref in task.prompts}
    by_name |= {commit.sha[:7]: task for task in trail.tasks for commit in task.commits}
    for decision in memories.find(db, project, kinds=["decision"]):
        evidence = [episode.ref for episode in episodes.cited_by(db, decision.ref)]
        tasks = _work_on(trail, by_name, decision, evidence)
        followed = [o for task in tasks for o in outcomes.of(trail, task, fallouts.get(task, []))]
        followed = list({outcome.text: outcome for outcome in followed}.values())
        if decision.state in ("active", "disputed", "superseded"):
            told.update(tasks)
            is_worth_telling = decision.state != "superseded" or any(o.is_bad for o in followed)
            if followed and is_worth_telling:
                found.append(_of_decision(decision, evidence, tasks, followed))
            yield from _weigh(decision, len(followed))
        elif decision.state == "retired" and decision.decided_by != "consolidate":
            told.update(tasks)  # forgotten, so not to come back in other words
    for task in trail.tasks:
        fixed = [fallout for fallout in fallouts.get(task, []) if fallout.was_fixed_there]
        bad = [outcome for outcome in outcomes.of(trail, task, fixed) if outcome.is_bad]
        if bad and task.start.text and task not in told:
            found.append(_of_task(task, fixed, bad))
    yield from findings.reconcile(db, AUTHOR, project, [*found, *renames.find(trail)])


def _work_on(
    trail: Trail, by_name: dict[str, TrackedTask], decision: Memory, evidence: list[str]
) -> list[TrackedTask]:
    """The tasks behind a decision: where it was stated, the commits it names, work naming it."""
    text, since = decision.text, decision.valid_from
    named = [*evidence, *(sha[:7] for sha in commits.SHA.findall(text))]
    found = [by_name[name] for name in named if name in by_name]
    earliest, latest = (clock.shift(since, days=days) for days in (-DAYS_BEFORE, DAYS_AFTER))
    # Work that adds what the decision rules out goes against it.
    banned = stance.of(text).unwanted
    chosen = [name for name in trails.identifiers(text) if stem(name.lower()) not in banned]
    for name in (decision.ref, *chosen):
        adders = [task for task, _ in trail.added.get(name, [])]
        near = [task for task in adders if earliest <= task.start.time <= latest]
        if len(adders) <= trails.COMMON:
            found += sorted(near, key=lambda task: task.start.time)[:1]
    done = [task for task in dict.fromkeys(found) if task.edits or task.commits]
    return sorted(done, key=lambda task: task.start.time)


def _of_decision(
    decision: Memory, evidence: list[str], tasks: list[TrackedTask], followed: list[Sequel]
) -> Finding:
    said = quote(first_line(decision.text, 160))
    opening = f"Decided {clock.day(decision.valid_from)}: {said}"
    cited = [*evidence, *(ref for task in tasks for ref in _work_refs(task))]
    return _finding(decision.ref, f"{opening}{_commits(tasks)}", cited, followed, (decision.ref,))


def _of_task(task: TrackedTask, fixed: list[outcomes.Fallout], bad: list[Sequel]) -> Finding:
    added = f", which added `{fixed[0].name}` to {quoting.name(fixed[0].path)}" if fixed else ""
    opening = f"Asked {clock.day(task.start.time)}: {quote(one_line(task.start.text, 120))}{added}"
    cited = [task.start.ref, *_work_refs(task), *(task.edits[f.path].ref for f in fixed[:1])]
    found = _finding(task.start.ref, f"{opening}{_commits([task])}", cited, bad, ())
    if fixed or (task.revert and task.revert.sha):
        return found
    # An attempt that was taken back in the chat seldom says what to avoid, so it is no warning.
    return replace(found, tag="outcome", text=found.text.removeprefix("Warning. "), importance=0.3)


def _finding(
    identity: str, opening: str, cited: list[str], followed: list[Sequel], about: tuple[str, ...]
) -> Finding:
    bad = [outcome for outcome in followed if outcome.is_bad]
    shown = (bad or followed)[:3]
    steps = [outcome.text for outcome in shown]
    text = f"{'Warning. ' if bad else ''}{opening}. Followed by {', and by '.join(steps)}"
    evidence = tuple(filter(None, [*cited, *(ref for one in shown for ref in one.evidence)]))
    tag, importance = ("warning", 0.6) if bad else ("outcome", 0.3)
    return Finding(tag, identity, text, evidence, about, importance, {"chain": [opening, *steps]})


def _commits(tasks: list[TrackedTask]) -> str:
    named = [commit.sha for task in tasks for commit in task.commits if commit.sha]
    return f", commit {', '.join(list(dict.fromkeys(named))[:3])}" if named else ""


def _work_refs(task: TrackedTask) -> list[str]:
    return [commit.ref for commit in task.commits[:3]] or [m.ref for m in task.edits.values()][:1]


def _weigh(decision: Memory, outcomes_seen: int) -> Iterator[Change]:
    """Raise a decision's importance for each of its outcomes, good or bad."""
    given = decision.given_importance
    adjustment = round(min(STEP * outcomes_seen, BOUND, 1 - given), 6)
    if adjustment != decision.adjustment and decision.state != "superseded":
        text = (
            f"Importance {given + adjustment:.2g}, for {count(outcomes_seen, 'outcome')}: "
            f'"{first_line(decision.text, 120)}"'
        )
        weighing = Weighing(decision.ref, adjustment, AUTHOR)
        yield Change("weigh", text, decision.project_id, (weighing,))
