"""Several machines of one user, each with a clone of one project at a path of its own."""

import os

from hitherto.api.read import list_memories
from hitherto.api.sync import sync
from tests.support.machine import git

PROJECT = "git@example.invalid:team/shop.git"


class Machines:
    def __init__(self, machine, monkeypatch):
        self.machine, self.monkeypatch = machine, monkeypatch
        self.remote = machine.root / "remote.git"
        git(machine.root, "init", "--bare", self.remote)

    def on(self, name):
        """Go to a machine, and into the project there."""
        home = self.machine.root / name
        self.monkeypatch.setenv("HOME", str(home))
        if not home.exists():
            self.machine.repository(f"{name}-code/shop", PROJECT)
        os.chdir(home / f"{name}-code/shop")
        return home / f"{name}-code/shop"

    def sync(self, *names):
        for name in names:
            self.on(name)
            (done,) = sync(str(self.remote))
            assert (done.error, done.problems) == ("", [])
        return done

    def published(self):
        return git(self.remote, "grep", "-h", "", "hitherto")


def states(state="all"):
    return {memory.text: memory.state for memory in list_memories(state=state, limit=100).memories}
