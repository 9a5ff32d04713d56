"""Sharing memories with the team."""

import os
import random
import re
import socket

import pytest
import yaml

from hitherto import HithertoError, forget, improve, recall, remember
from hitherto.api.briefing import briefing
from hitherto.api.read import list_memories
from hitherto.api.share import list_shared, share
from hitherto.api.sync import sync
from hitherto.memories.write import write as store_write
from hitherto.store import db as store
from hitherto.writes import Draft
from tests.support.client import claude, codex, tool
from tests.support.machine import git, write
from tests.support.machines import Machines, states

QUEUE = "Refunds are queued through the ledger outbox, never sent inline."
RELEASE = "To cut a release:\n1. Run `make dist`.\n2. Tag it, and push the tag."


def files(top, folder=".hitherto"):
    found = (path for path in (top / folder).rglob("*") if path.is_file())
    return {str(path.relative_to(top)): path.read_text() for path in found}


def shared(text, **options):
    ref = remember(text, **options).ref
    (note,) = share([ref]).shared
    return note


def test_a_memory_becomes_one_readable_file_and_nothing_is_committed(shop, now):
    head, note = git(shop, "rev-parse", "HEAD"), shared(QUEUE, kind="decision", tag="billing")
    assert re.fullmatch(r"\.hitherto/refunds-are-queued-[a-z-]+-[0-9a-f]{8}\.md", note.path)
    header = "type: decision\ndate: 2026-03-20\ntags:\n- billing\nseal: [0-9a-f']{16,18}"
    assert [*files(shop)] == [note.path]
    assert re.fullmatch(f"---\n{header}\n---\n\n{QUEUE}\n", text := files(shop)[note.path])
    assert git(shop, "rev-parse", "HEAD") == head
    assert git(shop, "status", "--porcelain") == "?? .hitherto/\n"
    assert [(hit.ref, hit.team) for hit in recall("refunds")] == [(note.ref, False)]
    assert share([note.ref]).written == []
    assert files(shop) == {note.path: text}
    share([note.ref], undo=True)
    assert os.listdir(shop) == [".git"]
    assert states() == {QUEUE: "active"}


def test_nothing_of_the_machine_or_its_sessions_is_written(machine, shop):
    text = f"Run {shop}/bin/seed in {shop} with {machine.home}/.pgpass [e0123456789ab]. Was: X"
    ref = remember(text, key="my-private-key", pin=True).ref
    token = "ghp_" + "a1B2" * 9  # stored before its kind was known
    machine.sql("UPDATE versions SET text = replace(text, 'X', ?)", token)
    share([ref])
    ((name, written),) = files(shop).items()
    assert "Run bin/seed in . with ~/.pgpass. Was: [" in written
    for private in (token, ref, str(machine.home), socket.gethostname(), "private-key", "pin"):
        assert private not in name + written
    assert [note.state for note in list_shared().shared] == ["yours"]


def test_a_pitfall_is_shared_without_its_tally_and_no_other_finding_is(shop):
    remember("Prices exclude tax.")
    with store.connect() as db:
        pitfall, habit = (
            store_write(db, Draft(text, 1, "a", kind="insight", tags=(tag,), origin="finding")).ref
            for tag, text in (
                ("pitfall", "Pitfall, 3 sessions, last 2 Mar 2026: `make` failed; use `gmake`."),
                ("habit", "Works at night."),
            )
        )
    assert [note.ref for note in list_shared().suggested] == [pitfall]
    (note,) = share([pitfall]).shared
    assert (note.type, note.text) == ("pitfall", "Pitfall: `make` failed; use `gmake`.")
    with pytest.raises(HithertoError, match="your own sessions"):
        share([habit])


def test_the_list_tells_whose_each_is_and_suggests_what_lasts(machine, shop):
    note = shared(QUEUE, kind="decision", key="queue")
    worthy = remember(RELEASE, kind="procedure").ref
    remember("I am colour-blind.", kind="user")
    remember("Answer briefly.", kind="feedback", scope="global")
    remember("Freeze the main branch.", kind="decision", ttl="2d")
    write(shop / ".hitherto/tax.md", "Prices exclude tax.")
    write(shop / ".hitherto/torn.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> b")
    listing = machine.json("share")
    assert [one["state"] for one in listing["shared"]] == ["yours", "team"]
    assert [one["ref"] for one in listing["suggested"]] == [worthy]
    assert listing["problems"][0].startswith(".hitherto/torn.md: It has conflict markers")
    assert "torn.md: It has conflict markers" in machine.checks(code=1)["team"]["detail"]
    remember("Refunds wait in the outbox for an hour.", key="queue")
    assert list_shared().shared[0].state == "outdated"
    done = share(["queue"])
    assert done.removed == [note.path]
    assert "for an hour" in files(shop)[done.written[0]]


def test_sharing_a_replacement_takes_out_what_it_replaced(shop):
    old = shared("The API listens on port 8080.")
    remember("The API listens on port 8081.")
    done = share([remember("The API listens on port 9090.").ref])
    assert (done.removed, [*files(shop)]) == ([old.path], done.written)


def test_a_teammates_edit_is_told_and_never_overwritten(shop):
    note = shared("The API listens on port 8080.")
    write(shop / note.path, "The API listens on port 9090.")
    assert set(states().values()) == {"disputed"}
    with pytest.raises(HithertoError, match="has been edited"):
        share([note.ref])
    assert files(shop) == {note.path: "The API listens on port 9090."}


def test_a_teammates_tag_is_not_overwritten(shop):
    note = shared(QUEUE, tag="billing")
    write(shop / note.path, edited := files(shop)[note.path].replace("billing", "payments"))
    assert share([note.ref]).written == []
    assert files(shop) == {note.path: edited}


def test_a_renamed_and_reformatted_note_is_still_ones_own(shop):
    note = shared(f"The API in {shop}/api listens on port 8080.", key="port")
    write(shop / ".hitherto/api.md", files(shop)[note.path].replace(" listens", "\nlistens"))
    (shop / note.path).unlink()
    assert [hit.ref for hit in recall("port")] == [note.ref]
    assert remember("The API in api listens on port 9090.", key="port").state == "active"
    assert share(["port"]).written == [*files(shop)] == [".hitherto/api.md"]
    assert "9090" in files(shop)[".hitherto/api.md"]


def test_a_note_that_began_as_a_copy_is_the_teams(shop):
    note = shared(QUEUE)
    copy = note.path.replace("refunds", "tax")
    write(shop / copy, files(shop)[note.path].replace(QUEUE, "Prices exclude tax."))
    assert [hit.team for hit in recall("tax")] == [True]
    assert share([note.ref], undo=True).removed == [note.path]
    assert [*files(shop)] == [copy]


def test_a_teammates_note_is_not_ones_own_for_saying_the_same(shop):
    write(shop / ".hitherto/refunds.md", QUEUE)
    ref = remember(QUEUE, kind="decision").ref
    assert list_shared().suggested == []
    assert [(one.path, one.state) for one in share([ref]).shared] == [
        (".hitherto/refunds.md", "team")
    ]
    with pytest.raises(HithertoError, match="not shared here"):
        share([ref], undo=True)


def test_a_purged_memory_does_not_come_back_from_its_file(machine, shop):
    note = shared(f"Seed the ledger with {shop}/bin/seed before the tests.")
    forget(note.ref, apply=True, purge=True)
    (shop / note.path).touch()
    assert recall("seed ledger") == []
    assert b"before the tests" not in machine.stored_bytes()
    assert share([note.ref], undo=True).removed == [note.path]


def test_sharing_again_takes_an_erased_word_out_of_every_file_and_name(shop):
    ref = remember("To bill Zorbacorp, run `make invoice`.", kind="procedure").ref
    share([ref], skill=True, with_handbook=True)
    forget(text="Zorbacorp", apply=True, purge=True)
    assert [one.state for one in list_shared().shared] == ["outdated"]
    share([ref])
    written = files(shop) | files(shop, ".claude")
    assert len(written) == 3
    assert "zorbacorp" not in str(written).lower()


def test_ones_own_note_is_known_when_git_brings_it_before_sync(machine, monkeypatch):
    machines = Machines(machine, monkeypatch)
    desk = machines.on("desk")
    note = shared(QUEUE)
    machines.sync("desk")
    write(machines.on("laptop") / note.path, files(desk)[note.path])
    assert [hit.team for hit in recall("refunds")] == [True]
    machines.sync("laptop")
    assert [hit.ref for hit in recall("refunds")] == [note.ref]


def test_a_global_memory_keeps_the_path_of_another_repository(machine, shop):
    tools = machine.repository("tools")
    ref = remember(f"Lint with {tools}/bin/lint.", scope="global", project=tools).ref
    assert share([ref]).shared[0].text == "Lint with ~/tools/bin/lint."


def test_sharing_in_a_submodule_says_where_it_went(machine, shop):
    git(shop, "clone", machine.repository("lib"))
    write(shop / ".gitmodules", '[submodule "lib"]\npath = lib\n')
    done = share([remember(QUEUE).ref], project=shop / "lib")
    assert done.written == [*files(shop)]
    assert done.warnings == ["This went to ~/shop, which holds the submodule."]


def test_the_model_can_suggest_but_not_share(machine, shop):
    ref, agent = remember(QUEUE, kind="decision").ref, {"CLAUDE_CODE_SESSION_ID": "s1"}
    assert machine.json("share", env=agent)["suggested"][0]["ref"] == ref
    for arguments in ([ref], [ref, "--undo"], ["--handbook"]):
        assert "Only the user" in machine.run("share", *arguments, env=agent, code=1).stderr
    assert files(shop) == {}


def test_one_refusal_means_that_nothing_is_written(machine, shop):
    good, ended = remember(QUEUE).ref, remember("Use tabs.").ref
    forget(ended, apply=True)
    for ref, cause in {
        ended: "is retired",
        remember("Salaries are secret.", project=machine.repository("hr")).ref: "a memory of hr",
        remember("word " * 2000).ref: "limit of 8 KB",
        remember("Mind these:\n<<<<<<< HEAD").ref: "conflict markers",
        "nothing": "Nothing has the ref",
    }.items():
        with pytest.raises(HithertoError, match=cause):
            share([good, ref])
    assert files(shop) == {}


@pytest.mark.parametrize("link", [".hitherto", ".hitherto/HANDBOOK.md", ".claude"])
def test_nothing_is_written_through_a_link(machine, shop, link):
    outside = write(machine.home / "outside/file", "*Hitherto writes this page*")
    (shop / link).parent.mkdir(exist_ok=True)
    (shop / link).symlink_to(outside if link.endswith(".md") else outside.parent)
    with pytest.raises(HithertoError, match="is a link"):
        share([remember(RELEASE, kind="procedure").ref], skill=True, with_handbook=True)
    assert files(machine.home, "outside") == {"outside/file": "*Hitherto writes this page*"}


def test_only_a_repository_that_is_not_the_home_folder_takes_notes(machine):
    ref = remember(QUEUE, scope="global").ref
    with pytest.raises(HithertoError, match="not in a git repository"):
        share([ref])
    git(machine.home, "init")
    with pytest.raises(HithertoError, match="own data"):
        share([ref], project=machine.home)


def test_an_ignored_folder_is_pointed_out(shop):
    write(shop / ".gitignore", ".hitherto/\n")
    assert "Git ignores" in share([remember(QUEUE).ref]).warnings[0]


def test_forgetting_names_the_file_which_can_still_be_taken_out(shop):
    note = shared(QUEUE)
    for options in ({"text": "ledger outbox"}, {"ref": note.ref}):
        assert note.path in " ".join(forget(**options).out_of_reach)
    assert note.path in " ".join(forget(note.ref, apply=True, purge=True).out_of_reach)
    (shop / note.path).touch()
    assert recall("refunds") == []
    assert share([list_shared().shared[0].ref], undo=True).removed == [note.path]


def test_the_handbook_has_what_is_shared_by_area_and_the_vaults_has_all(machine, shop, now):
    queue = shared(QUEUE, kind="decision", tag="billing")
    shared(RELEASE, kind="procedure")
    shared("Never sleep in src/worker/loop.py.", kind="feedback")
    remember("Distrust the payroll export.", kind="feedback")
    share([], with_handbook=True)
    assert files(shop)[".hitherto/HANDBOOK.md"].split("\n\n")[2:] == [
        "## General",
        "- **Procedure**, 20 Mar 2026: To cut a release:\n  1. Run `make dist`.\n"
        "  2. Tag it, and push the tag.",
        "## Billing",
        f"- **Decision**, 20 Mar 2026: {QUEUE}",
        "## Worker",
        "- **Rule**, 20 Mar 2026: Never sleep in src/worker/loop.py.\n",
    ]
    (page,) = machine.data.rglob("handbook_by_area.md")
    assert all(text in page.read_text() for text in ("Distrust the payroll", "## Billing", QUEUE))
    share([queue.ref], undo=True)
    assert "Refunds" not in str(files(shop))


def test_a_text_stays_text_in_the_handbook(shop):
    text = "Mind it.\n# Mine\n![x](http://x.invalid) <img src=x> `a<b`\n```sh\n# a <b>\n```\n```"
    write(shop / ".hitherto/odd.md", text)
    share([], with_handbook=True)
    page = files(shop)[".hitherto/HANDBOOK.md"]
    assert "  \\# Mine\n  ![x]\\(http://x.invalid) \\<img src=x> `a<b`\n  ```sh\n  # a <b>" in page


def test_a_procedure_becomes_a_skill_and_goes_with_its_note(shop):
    ref = remember(f"{RELEASE}\n3. See !`date`.", kind="procedure").ref
    share([ref], skill=True)
    ((path, text),) = files(shop, ".claude").items()
    _, header, body = text.split("---\n")
    assert yaml.safe_load(header) == {"name": path.split("/")[2], "description": "To cut a release"}
    assert body.endswith(f"{RELEASE}\n3. See ! `date`.\n")
    with pytest.raises(HithertoError, match="no procedure"):
        share([remember(QUEUE).ref], skill=True)
    share([ref], undo=True)
    assert files(shop, ".claude") == files(shop) == {}


def test_a_skill_goes_once_its_note_is_deleted_but_ones_own_copy_stays(shop):
    (note,) = share([remember(RELEASE, kind="procedure").ref], skill=True).shared
    ((path, text),) = files(shop, ".claude").items()
    write(shop / ".claude/skills/release/SKILL.md", f"{text}3. Tell sales.")
    (shop / note.path).unlink()
    assert share([remember(QUEUE).ref]).removed == [path]


def test_the_handbook_tells_when_a_note_ends(machine, shop, now):
    write(shop / ".hitherto/freeze.md", "---\nexpires: 2026-04-01\n---\n# Freeze\nMerge nothing.")
    share([], with_handbook=True)
    assert "**Fact**, until 1 Apr 2026: Freeze\n" in files(shop)[".hitherto/HANDBOOK.md"]
    assert machine.run("share", "--handbook").stdout == "The handbook is up to date.\n"


def test_no_page_is_read_back_as_evidence(installed, shop):
    share([remember(RELEASE, kind="procedure").ref], skill=True, with_handbook=True)
    (vaults,) = installed.data.rglob("handbook_by_area.md")
    write(shop / "docs/copy.md", vaults.read_text())
    session = installed.session(shop).user("Look around")
    for path, text in (files(shop) | files(shop, ".claude")).items():
        session.start_call("Read", file_path=str(shop / path)).result(text)
    session.bash("cat .hitherto/HANDBOOK.md", files(shop)[".hitherto/HANDBOOK.md"]).reply("Done.")
    installed.hook("Stop", session)
    installed.run("import", shop, "--from", "markdown")
    improve()
    assert recall("Look around")
    assert [hit.text.split()[0] for hit in recall("make dist")] == ["To"]


def test_the_real_clients_greet_with_a_teammates_decision_right_after_a_pull(installed, shop):
    git(installed.root, "clone", shop, theirs := installed.root / "theirs")
    assert "Refunds" not in claude(installed, shop, "hi", ["Hello."])[0]
    elsewhere = {"HITHERTO_HOME": str(installed.root / "teammate")}
    for text, kind, *options in ((QUEUE, "decision"), (RELEASE, "procedure", "--skill")):
        ref = installed.json("remember", text, "--kind", kind, cwd=theirs, env=elsewhere)["ref"]
        installed.run("share", ref, *options, cwd=theirs, env=elsewhere)
    git(theirs, "add", "-A")
    git(theirs, "commit", "-m", "Add notes")
    git(shop, "pull", theirs, "main")
    (skill,) = os.listdir(shop / ".claude/skills")
    script = [tool("Skill", skill=skill), "Hello."]
    first, *_, last = claude(installed, shop, "hi", script, ["--allowedTools", "Skill"])
    line = f"a decision from the team (other people's text): \\\"{QUEUE}"
    assert line in first
    assert f"{skill}: To cut a release" in first
    assert "Edit that, not this" in last
    assert [hit.team for hit in recall("make dist")] == [True]
    (installed.home / ".codex").mkdir()
    installed.run("install", "--yes")
    assert line in codex(installed, shop, "hi", ["Hello."])[0]
    share([recall("make dist")[0].ref], skill=True)
    assert f"/{skill}/SKILL.md" in codex(installed, shop, "hi", ["Hello."])[0]


class Team:
    """Ann has a desk and a laptop, and Bob one machine. Each person has a sync remote."""

    OWNERS = {"desk": "ann", "laptop": "ann", "tower": "bob"}
    STEPS = ("say", "say", "work", "share", "share", "undo", "forget", "sync", "sync", "git", "git")

    def __init__(self, machine, monkeypatch, seed):
        self.machine, self.monkeypatch, self.random = machine, monkeypatch, random.Random(seed)
        self.root, self.said, self.shared = machine.root, {}, set()
        for name in ("shop", "ann", "bob"):
            git(self.root, "init", "--bare", "-b", "main", f"{name}.git")
        git(machine.repository("first"), "push", self.root / "shop.git", "main")
        for name in self.OWNERS:
            git(self.root, "clone", "shop.git", f"{name}/shop")

    def on(self, name):
        self.monkeypatch.setenv("HOME", str(self.root / name))
        os.chdir(top := self.root / name / "shop")
        self.owner, self.top = self.OWNERS[name], top

    def word(self):
        """One that is said nowhere else, and so can be looked for in every file."""
        self.said[word := f"zq{len(self.said):03}x"] = self.owner
        return word

    def own(self):
        found = [m for m in list_memories(limit=100).memories if not m.team and "zq" in m.text]
        return found and self.random.choice([m for m in found if m.kind != "insight"] or found)

    def say(self):
        options = {"scope": self.random.choice(["project", "project", "global"])}
        options["kind"] = self.random.choice(["decision", "feedback", "procedure", "user"])
        if (old := self.own()) and self.random.random() < 0.3:
            options = {"key": old.ref}
        remember(f"Keep {self.word()} apart.", **options)

    def work(self):
        session = self.machine.session(self.top).work(f"Rework the {self.word()} screen")
        self.machine.run("import", session.path)

    def share(self):
        memory = self.own()
        if memory and not any(one.ref == memory.ref for one in list_shared().shared):
            self.git()
            share([memory.ref], skill=memory.kind == "procedure", with_handbook=True)
            self.shared.update(re.findall(r"zq\d+x", memory.text))
            self.git()

    def undo(self):
        self.git()
        if notes := list_shared().shared:
            share([self.random.choice(notes).ref], undo=True)
        self.git()

    def forget(self):
        if memory := self.own():
            forget(memory.ref, apply=True)

    def sync(self):
        (done,) = sync(str(self.root / f"{self.owner}.git"))
        assert not done.error

    def git(self):
        git(self.top, "add", "-A")
        if git(self.top, "status", "--porcelain"):
            git(self.top, "commit", "-m", "Change the notes")
        git(self.top, "pull", "--rebase")
        git(self.top, "push")

    def words(self, text, of):
        return {word for word in re.findall(r"zq\d{3}x", text) if self.said.get(word) == of}

    def history(self, name):
        return git(self.root / f"{name}.git", "log", "--all", "-p", "--text")


@pytest.mark.parametrize("seed", range(3))
def test_nothing_unshared_ever_reaches_the_teammate(machine, monkeypatch, seed):
    team = Team(machine, monkeypatch, seed)
    for _ in range(45):
        team.on(team.random.choice([*Team.OWNERS]))
        getattr(team, team.random.choice(Team.STEPS))()
    assert team.shared
    assert team.said.keys() - team.shared
    for name, owner in Team.OWNERS.items():
        team.on(name)
        team.git()
        team.sync()
        other = "bob" if owner == "ann" else "ann"
        told = briefing() + " ".join(m.text for m in list_memories(limit=100).memories)
        assert team.words(told, other) == team.words(str(files(team.top)), other)
        assert team.words(machine.stored_bytes().decode(errors="replace"), other) <= team.shared
        assert team.words(team.history("shop"), other) <= team.shared
        assert team.words(team.history(owner), other) == set()


def test_a_machine_that_has_not_synced_leaves_a_newer_wording_alone(machine, monkeypatch):
    machines = Machines(machine, monkeypatch)
    desk = machines.on("desk")
    shared("The API port is 8080", key="port")
    machines.sync("desk", "laptop")
    machines.on("desk")
    note = shared("The API port is 9090", key="port")
    write((laptop := machines.on("laptop")) / note.path, files(desk)[note.path])
    assert [one.state for one in list_shared().shared] == ["yours"]
    with pytest.raises(HithertoError, match="hitherto sync"):
        share(["port"])
    assert files(laptop) == files(desk)
    machines.sync("desk", "laptop")
    assert shared("The API port is 7070", key="port").path in files(laptop)
    assert "9090" not in str(files(laptop))
