import os
import sys

from hitherto import llm
from hitherto.config import Model
from hitherto.system import programs
from tests.support.machine import write

FILE = "claude.exe" if sys.platform == "win32" else "claude"


def program_in(folder):
    write(folder / FILE, "").chmod(0o700)
    return folder / FILE


def test_a_program_in_the_current_folder_is_not_taken_for_the_users(machine, monkeypatch):
    monkeypatch.chdir(program_in(machine.home / "cloned").parent)
    own = program_in(machine.home / "tools")
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(own.parent)]))
    assert own.samefile(llm.own_command(Model())["command"])


def test_a_program_is_found_by_its_path_and_with_its_ending(machine, monkeypatch):
    own = program_in(machine.home / "tools")
    monkeypatch.setenv("PATH", str(own.parent))
    for name in (FILE, str(own), "~/tools/claude"):
        assert own.samefile(programs.find(name))
    assert programs.find("~/claude") is None
