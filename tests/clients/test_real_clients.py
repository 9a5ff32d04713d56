"""End to end, with the real client. What is asserted is what the model was really sent."""

import json

from hitherto import remember
from tests.support.client import claude, codex, codex_tool, tool
from tests.support.decisions import REASON, SMALL_TASK, commit
from tests.support.machine import git, write

ALLOW = ["--allowedTools", "Bash,Write"]
HEADING = "records of past work on shop"


def work_on_the_cart(machine, shop, **options):
    committing = "git add . && git -c user.name=D -c user.email=d@d commit -m 'Add the cart'"
    script = [
        tool("Write", file_path=f"{shop}/cart.py", content="TAX = 0.2\n"),
        tool("Bash", command=committing),
        tool("Bash", command="make test"),
        "The cart is in. Should shipping be taxed too?",
    ]
    claude(machine, shop, "Build a shopping cart with tax", script, ALLOW, **options)


def only_session(machine):
    (transcript,) = (machine.home / ".claude/projects").glob("*/*.jsonl")
    return transcript.stem


def test_the_next_session_knows_what_the_last_one_did(installed, shop):
    work_on_the_cart(installed, shop)
    first = claude(installed, shop, "hi", ["Hello."])[0]
    assert "Build a shopping cart with tax" in first
    assert f"Committed {git(shop, 'log', '-1', '--format=%h').strip()}" in first
    assert "Last run of `make test` failed" in first
    assert "Should shipping be taxed too?" in first
    assert "If the user only says hello" in first
    assert git(shop, "status", "--porcelain") == ""
    assert "Build a shopping cart with tax" in claude(installed, shop, "hi", ["Hello."])[0]


def test_work_from_before_the_install_is_known(prebuilt, shop):
    work_on_the_cart(prebuilt, shop)
    assert "Build a shopping cart with tax" in prebuilt.run("install", "--yes").stdout
    assert "Build a shopping cart with tax" in claude(prebuilt, shop, "hi")[0]


def test_the_greeting_arrives_after_resume_fork_and_compaction(installed, shop):
    work_on_the_cart(installed, shop)
    resume = ["--resume", only_session(installed)]
    episodes = installed.json("stats")["episodes"]
    assert HEADING in claude(installed, shop, "go on", ["Yes."], [*resume, "--fork-session"])[0]
    assert installed.json("stats")["episodes"] == episodes + 2
    assert HEADING in claude(installed, shop, "go on", ["Yes."], resume)[0]
    claude(installed, shop, "/compact", ["<summary>A cart.</summary>"], resume)
    assert "This session before it was compacted" in claude(installed, shop, "ok", [], resume)[0]


def test_a_session_that_is_off_leaves_no_trace(installed, shop):
    work_on_the_cart(installed, shop, env={"HITHERTO_OFF": "1"})
    assert "shopping cart" not in claude(installed, shop, "hi")[0]
    installed.run("import")
    assert b"shopping cart" not in installed.stored_bytes()


def test_remembering_in_one_session_and_recalling_in_the_next_needs_no_permission(installed, shop):
    rule = "Refunds go back to the original card"
    script = [tool("mcp__hitherto__remember", text=rule, kind="decision"), "Noted."]
    claude(installed, shop, "Please keep our refund rule in mind", script)
    (memory,) = installed.json("list")["memories"]
    assert installed.json("read", memory["cites"][0]["ref"])["text"].startswith("Please keep")
    script = [tool("mcp__hitherto__recall", query="refunds"), "To the card."]
    first, second = claude(installed, shop, "hi", script)
    assert rule in first
    (result,) = (
        block
        for message in json.loads(second)["messages"]
        for block in message["content"]
        if isinstance(block, dict) and block["type"] == "tool_result"
    )
    assert memory["ref"] in str(result) and not result.get("is_error")
    installed.run("uninstall", "--yes")
    assert "hitherto" not in json.loads((installed.home / ".claude.json").read_text()).get(
        "mcpServers", {}
    )
    assert "mcp__hitherto" not in claude(installed, shop, "hi")[0]


def test_hints_reach_the_model_on_a_prompt_and_on_a_failure(installed, shop):
    run = tool("Bash", command="sh check.sh")
    (shop / "check.sh").write_text(
        '[ -f tide.db ] || { echo "Error: tide.db: no such file"; exit 1; }'
    )
    reply = "The gauges burst at dawn, so their readings go through a queue."
    claude(
        installed,
        shop,
        "Fix the check",
        [run, tool("Bash", command="touch tide.db"), run, reply],
        ALLOW,
    )
    (shop / "tide.db").unlink()
    first, second = claude(installed, shop, "why did the gauges get a queue?", [run, "Ah."], ALLOW)
    assert "past records that may bear on this" in first and "touch tide.db" not in first
    assert "Then ran `touch tide.db`" in second


def test_a_reason_from_an_old_commit_follows_the_read_of_its_file(installed, shop):
    commit(shop, "labels.py", REASON, "--date=2024-01-05T10:00:00Z")
    script = [tool("Read", file_path=f"{shop}/labels.py"), "Ten at most."]
    first, second = claude(installed, shop, SMALL_TASK, script)
    assert "ten labels" not in first and "5 Jan 2024, a commit by Dev (git show" in second


def test_a_subagent_is_told_the_standing_rules(installed, shop):
    remember("Use pnpm, never npm", kind="feedback")
    task = {"description": "Look", "prompt": "List the packages", "subagent_type": "Explore"}
    requests = claude(installed, shop, "hi", [tool("Agent", **task), "None.", "Done."])
    (own, *_) = (request for request in requests if "standing rules and pitfalls" in request)
    assert "Use pnpm" in own and "records of past work on shop" not in own


def test_in_codex_the_reason_follows_the_command_that_prints_the_file(prebuilt, shop):
    commit(shop, "labels.py", REASON, "--date=2024-01-05T10:00:00Z")
    write(prebuilt.home / ".codex/config.toml", "")
    prebuilt.run("install", "--yes")
    script = [codex_tool("exec_command", {"cmd": "sed -n '1,80p' labels.py"}), "Ten at most."]
    first, second = codex(prebuilt, shop, SMALL_TASK, script)
    assert "ten labels" not in first and "5 Jan 2024, a commit by Dev (git show" in second
