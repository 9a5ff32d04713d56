"""Adding our server to a TOML file as its last table, which can be cut out again to the byte."""

import tomllib
from typing import Any, NamedTuple

import tomlkit

from hitherto.installer.entries import Notes


class ServerTable(NamedTuple):
    key: str  # of the table of servers
    server: dict[str, object]

    def add(self, text: str, notes: Notes) -> str:
        former = self._ours(text)
        if self.server.items() <= (former or {}).items():
            return text
        if former and former.get("command") != self.server["command"] and not notes.get("table"):
            notes["theirs"] = tomlkit.dumps({self.key: {"hitherto": former}})
        text = self._cut(text, notes)
        gap = "" if not text.removeprefix("\ufeff") else "\n" if text.endswith("\n") else "\n\n"
        table = gap + tomlkit.dumps({self.key: {"hitherto": self.server}})
        notes["table"] = table = table.replace("\n", "\r\n") if "\r\n" in text else table
        try:
            self._ours(text + table)
        except ValueError:
            cure = f"make it [{self.key}.NAME] tables"
            raise ValueError(f"`{self.key}` is an inline table; {cure}") from None
        return text + table

    def remove(self, text: str, notes: Notes) -> str:
        """Cut our table out, and put back a server of our name that the user had set up."""
        theirs = notes.get("theirs")
        if theirs and self._ours(text) == self._ours(theirs):
            return text  # an uninstall that was killed has put it back already
        rest = self._cut(text, notes)
        if not theirs or rest == text:
            return rest
        return rest + f"\n{theirs}".replace("\n", "\r\n" if "\r\n" in rest else "\n")

    def _cut(self, text: str, notes: Notes) -> str:
        if self._ours(text) is None:
            return text
        before, found, after = text.rpartition(table := notes.get("table") or "\0")
        if found and self._ours(text) == self._ours(table):
            return before + ("\n" if after and before and not before.endswith("\n") else "") + after
        mark = "\ufeff" if text.startswith("\ufeff") else ""  # somebody has changed our table since
        document: Any = tomlkit.parse(text.removeprefix(mark))
        del document[self.key]["hitherto"]
        return mark + tomlkit.dumps(document)

    def _ours(self, text: str) -> dict[str, Any] | None:
        try:
            servers = tomllib.loads(text.removeprefix("\ufeff")).get(self.key, {})
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if not isinstance(servers, dict) or not isinstance(servers.get("hitherto", {}), dict):
            raise ValueError(f"`{self.key}` is not a table of tables")
        return servers.get("hitherto")
