"""Killing a command at a chosen moment."""

import subprocess
import sys

# Runs a command, and dies just before a change to the disk whose path ends in a certain way.
KILLED = """
import os, sys
from hitherto.cli import main
event, ending = sys.argv.pop(1), sys.argv.pop(1)
def die(name, details):
    if name == event and any(str(detail).endswith(ending) for detail in details[:2]):
        os._exit(9)
sys.addaudithook(die)
main()
"""


def kill(event, ending, *arguments):
    assert subprocess.run([sys.executable, "-c", KILLED, event, ending, *arguments]).returncode == 9


def drafts(machine):
    return list(machine.home.rglob(".hitherto-*"))
