import click

from hitherto import cli, remember
from tests.support.terminal import converse


def test_each_command_has_json_and_an_example():
    context = click.Context(cli.hitherto)
    for name in cli.COMMANDS:
        text = cli.hitherto.get_command(context, name).get_help(context)
        assert "--json" in text and f"Example: hitherto {name}" in text


def test_a_text_without_quotes_gets_the_cure(machine, shop):
    for command in ("remember", "recall", "sessions"):
        assert "Put quotes around" in machine.run(command, "two", "words", code=2).stderr
    assert "quotes" not in machine.run("list", "--nonsense", code=2).stderr


def test_an_empty_search_points_to_the_other_projects(machine, shop):
    for command in ("recall", "sessions"):
        assert "--all-projects" in machine.run(command, "tax").stdout
        assert machine.run(command, "tax", "--all-projects").stdout == "Nothing found.\n"


def test_a_rule_is_a_kind_of_memory(machine, shop):
    machine.run("remember", "Never force-push", "--kind", "rule")
    assert [m["kind"] for m in machine.json("list", "--kind", "rule")["memories"]] == ["feedback"]


def test_colour_and_progress_are_for_a_terminal_that_wants_them(machine, shop):
    remember("Prices exclude [bold]tax")
    for _ in range(3):
        machine.session(shop).work("add a cart")
    assert "Importing" in converse("import")
    assert "\x1b[36m" in converse("list")
    for plain in (converse("list", env={"NO_COLOR": "1"}), machine.run("list").stdout):
        assert "\x1b" not in plain and "[bold]tax" in plain
    assert "\x1b" not in converse("improve", env={"NO_COLOR": "1"})


def test_the_shell_completes_commands_and_options(machine):
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return machine.run(env={"_HITHERTO_COMPLETE": "bash_complete", **words}).stdout.split()

    assert complete("hitherto rem") == ["plain,remember"]
    assert complete("hitherto recall --as") == ["plain,--as-of"]
