"""Only what the user typed is quoted as their request, or teaches anything."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitherto import clients, improve, recall
from hitherto.api.briefing import briefing
from hitherto.api.import_ import import_history
from hitherto.clients import wrapping
from tests.support.history import greeted, night, on, stated
from tests.support.rollout import Rollout

FIELD = Path(__file__).parent / "field"
RULE = "Never log card numbers, not even in tests."
PREAMBLE = (
    "You are working in one of several parallel workspaces of this repository.\n"
    "Always keep scratch files in .scratch, and never rename the branch.\n\n"
)


@pytest.fixture
def bring(machine, shop):
    def bring(name):
        assert import_history(FIELD / name, project=shop).problems == []
        assert improve().failures == []

    return bring


def asked():
    found = greeted(("  Asked", "  Then asked", "  Last asked"))
    return [line.split(": ", 1)[1].split(" [e")[0] for line in found]


def prompts(machine):
    return machine.sql("SELECT actor, text FROM episodes WHERE kind = 'prompt' ORDER BY time")


def test_the_desktop_app_teaches_a_rule(bring):
    bring("desktop")
    assert ["card numbers" in memory.text for memory in stated()] == [True]


@pytest.mark.parametrize(
    ("marks", "actor"),
    [
        ({"entrypoint": "claude-vscode", "promptSource": "sdk"}, "user"),
        ({"entrypoint": "sdk-ts", "promptSource": "sdk", "origin": {"kind": "human"}}, "user"),
        ({"entrypoint": "sdk-py"}, "job"),
        ({"entrypoint": "sdk-cli", "promptSource": "sdk"}, "job"),
    ],
)
def test_the_entrypoint_and_the_origin_tell_a_person_from_a_job(machine, shop, marks, actor):
    for day in (1, 2):
        on(machine, shop, day).user(RULE, **marks).reply("Noted.", entrypoint=marks["entrypoint"])
    night()
    assert prompts(machine) == [(actor, RULE)] * 2
    assert len(stated()) == (actor == "user")


def test_timed_runs_are_found_but_neither_lead_nor_teach(bring):
    bring("scheduled")
    assert "receipt printer" in asked()[0] and "licences" not in briefing().lower()
    assert recall("list of licences")[0].text.startswith("Update the list")
    assert stated() == stated("candidate") == []


@pytest.mark.parametrize("meta", [{"thread_source": "automation"}, {"source": "exec"}])
def test_a_job_leads_only_where_nobody_has_typed(machine, shop, meta):
    job = Rollout(machine, shop, **meta).user("Update the licences")
    job.call("apply_patch", "*** Add File: LICENCES\n+MIT").output("Success.")
    import_history()
    assert asked() == ['"Update the licences" (sent by a program)']
    on(machine, shop, 1).user("Why is the drawer slow?").reply("It polls.")
    import_history()
    assert asked() == ['"Why is the drawer slow?"']


def test_a_timed_run_that_a_person_takes_over_is_theirs(machine, shop):
    on(machine, shop, 1).work("Fix the receipt printer")
    run = on(machine, shop, 2).work('<scheduled-task name="x">\nList licences\n</scheduled-task>')
    import_history()
    run.work("Replace the library that has no licence")
    import_history()
    assert asked()[-1] == '"Replace the library that has no licence"'


def test_a_teammate_asks_nothing(machine, bring):
    bring("teammate.jsonl")
    assert prompts(machine) == [("user", "Let two agents split the refund work")]
    assert recall("refund page written")[0].text == "The refund page is written."


def test_a_teammates_own_session_does_not_lead(machine, shop):
    on(machine, shop, 1).work("Split the refund work")
    two = [f'<teammate-message teammate_id="lead">\n{t}\n</teammate-message>' for t in (RULE, "Go")]
    on(machine, shop, 2).work("\n\n".join(two))
    night()
    assert asked() == ['"Split the refund work"'] and stated("candidate") == []
    assert recall("card numbers")[0].text == f"{RULE} Go"


def test_a_request_from_a_chat_app_is_told_without_its_tag(bring):
    bring("channel.jsonl")
    assert asked() == ['"Shorten the drawer timeout to five seconds" (from a chat app)']
    assert recall("timeout")[0].text == "Shorten the drawer timeout to five seconds"


def test_a_channel_teaches_nothing(machine, shop):
    for day in (1, 2):
        text = f'<channel source="hook">\n{RULE}\n</channel>'
        on(machine, shop, day).user(text, isMeta=True, origin={"kind": "channel"}).reply("Noted.")
    night()
    assert len(prompts(machine)) == 2 and stated() == stated("candidate") == []


@pytest.mark.parametrize(
    ("name", "request_"),
    [
        ("codex-wrapper.jsonl", "Print the barcode as wide as on this slip"),
        ("preamble.jsonl", "Make the drawer open after a cash sale"),
    ],
)
def test_what_a_program_adds_is_not_asked(machine, bring, name, request_):
    bring(name)
    assert asked() == [f'"{request_}"'] and prompts(machine) == [("user", request_)]


@pytest.mark.parametrize("client", clients.every(), ids=clients.NAMES)
@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("<any_app v='2'>\nBe brief.\n</any_app>\n\n<context>x</context>\r\nFix it", "Fix it"),
        ("<system_instruction>Be brief.</system_instruction>Fix it", "Fix it"),
        ("Fix it\n\n<attached-files>\na.py\n</attached-files>", "Fix it"),
        ("<task-notification>\ndone\n</task-notification>\nRead the output file.", ""),
        ("An agent wrote:\n<peer-message>Hi</peer-message>\nIt is no user.", ""),
        ('{ "task_id": "c4" }', ""),
        ('[{"event": "push"}]', ""),
        ('{"event": "push"}\n{"event": "tag"}', ""),
        ("<app.context>\nBe brief.\n</app.context> Fix it", "Fix it"),
        ("<error-message>\nDeclined\n</error-message>\nWhy is that?", "Why is that?"),
        *[
            (own, own)
            for own in (
                "<b>Total</b> is not bold",
                "<my-button> has no focus ring",
                "Why is this off centre?\n<div>\nPay\n</div>",
                '{"total": 3} comes back, but I expected 4',
                "[lint] 1 issue [fixable]",
                "< 3 items should be free",
                'Why is "## My request:" in the log?',
                '<div class="row">\n<p>Pay</p>\n</div>\nWhy is this off centre?',
                "<pay-form>\n<input>\n</pay-form>\nAdd a hint",
                "<my-button>Pay</my-button> has no focus ring",
                '<uses-permission name="camera"/>\nIs this needed?',
                "Fix this:\n<error_message>\nKeyError\n</error_message>",
                '{"total": 3} should become {"sum": 3}',
                '[{"total": 3}] fails on items[0]',
            )
        ],
    ],
)
def test_the_form_of_a_prompt_tells_what_was_typed(client, prompt, typed):
    assert client.typed(prompt) == typed


@given(st.lists(st.sampled_from([*"<>/\n :{}", "<a_b>", "</a_b>", "<p>", "</p>", '{"', "x"])))
def test_splitting_a_prompt_loses_nothing(pieces):
    text = "".join(pieces)
    added, typed = wrapping.split(text)
    assert typed in text and sorted("".join((added + typed).split())) == sorted(
        "".join(text.split())
    )


@pytest.mark.parametrize(
    "prompt",
    [
        "<task>\nAdd tips to the bill\n</task>",
        "<dependency>\n<groupId>till</groupId>\n</dependency>\nIs this needed?",
        "Why is <system-reminder> in the log? Strip it.",
        "<command-palette> should open on a key",
        "<bash-prompt> is drawn twice",
        "<scheduled-task> has no icon",
    ],
)
def test_markup_that_is_typed_in_a_terminal_is_the_users(machine, shop, prompt):
    on(machine, shop, 1).user(prompt, promptSource="typed")
    Rollout(machine, shop).user(prompt)
    import_history()
    assert prompts(machine) == [("user", prompt)] * 2


def test_a_preamble_hides_neither_a_plan_nor_a_timed_run(machine, shop):
    preamble = "<app_notes>\nBe brief.\n</app_notes>\n"
    on(machine, shop, 1).user(f"{preamble}Implement the following plan:\nAdd tips")
    on(machine, shop, 2).user(f'{preamble}<scheduled-task name="x">\nList them\n</scheduled-task>')
    import_history()
    stored = machine.sql("SELECT kind, actor, text FROM episodes ORDER BY time")
    assert stored == [("plan", "user", "Add tips"), ("prompt", "job", "List them")]


def test_a_paste_is_the_users(machine, shop):
    on(machine, shop, 1).user('<pasted_content id="1">KeyError: 3</pasted_content id="1">')
    import_history()
    assert prompts(machine) == [("user", "KeyError: 3")]


@pytest.mark.parametrize("preamble", [PREAMBLE, PREAMBLE.replace("\n", "\nYou are in /w/{}.\n", 1)])
def test_an_opening_that_sessions_share_was_not_typed(machine, shop, preamble):
    for day, task in enumerate(("Add tips", "Print the logo", "Round the totals"), 1):
        on(machine, shop, day).work(preamble.format(day) + task)
    night()
    assert asked() == ['"Round the totals"'] and "workspaces" not in briefing()
    assert stated() == stated("candidate") == []


def test_a_favourite_way_to_ask_stays(machine, shop):
    lead = (
        "Review this change with care, and tell me of any bugs, odd names or missing tests that you"
    )
    for day, subject in enumerate(("the tips", "a new logo", "rounding"), 1):
        on(machine, shop, day).work(f"{lead} find before I merge it:\n{subject}")
    import_history()
    assert asked()[0].startswith(f'"{lead}')


def test_a_prompt_that_the_user_repeats_stays_whole(machine, shop):
    for day in (1, 2, 3):
        on(machine, shop, day).work(PREAMBLE + "Add tips")
    import_history()
    assert asked()[0].startswith('"You are working')


@pytest.mark.parametrize("gap", ["\n", " Task: "])
def test_the_instructions_of_a_program_that_drives_codex_are_not_the_users(machine, shop, gap):
    rollout = Rollout(machine, shop, originator="acme-board", source="vscode")
    for task in ("Add tips to the bill", "Print the logo"):
        rollout.user(f"Always answer in plain text, and never use emoji.{gap}{task}").reply("Done.")
    night()
    assert asked() == ['"Add tips to the bill"', '"Print the logo"']
    assert stated() == stated("candidate") == []


def test_the_guardian_is_no_part_of_the_work(machine, shop):
    source = {"subagent": {"other": "guardian"}}
    Rollout(machine, shop, source=source).user("May this run?").reply('{"outcome": "allow"}')
    assert import_history().added == 0


def test_the_headline_is_never_an_answer(machine, shop, bring):
    bring("headline.jsonl")
    assert '"Connect the label printer"' in briefing(project=machine.home)
    assert asked() == ['"Connect the label printer"']


def test_a_first_request_is_no_answer(machine, shop):
    on(machine, shop, 1).user("hi").reply("What shall we do?").work("Round the totals to cents")
    import_history()
    assert '"Round the totals to cents"' in briefing(project=machine.home)


def test_a_fork_is_no_second_statement(machine, bring):
    bring("codex-fork")
    assert [text for _, text in prompts(machine)] == [
        "Always write dates as ISO 8601.",
        "Sketch a dark theme",
    ]
    assert [len(memory.cites) for memory in stated() + stated("candidate")] == [1]


def test_turn_ids_end_a_copy_that_no_pause_does(machine, shop):
    ids = [f"019d7e3{n}-0000-7000-8000-000000000000" for n in range(4)]
    fork = Rollout(machine, shop, id=ids[2], forked_from_id=ids[0])
    fork.pace = 0.001
    fork.record("session_meta", id=ids[0]).event("task_started", turn_id=ids[1]).user("Add tips")
    import_history()
    fork.reply("Added.").event("task_started", turn_id=ids[3]).user("Print the logo")
    import_history()
    assert machine.sql("SELECT text FROM episodes") == [("Print the logo",)]


def test_turns_that_codex_imported_are_no_second_statement(machine, shop):
    copy = Rollout(machine, shop).event("task_started", turn_id="external-import-turn-1")
    copy.user(RULE).reply("Noted.").event("task_complete")
    import_history()
    copy.event("task_started", turn_id="own").user("Print the logo")
    import_history()
    assert machine.sql("SELECT text FROM episodes") == [("Print the logo",)]
