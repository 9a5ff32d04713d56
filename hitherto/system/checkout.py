"""What git's own files say about a folder. Reading them costs far less than starting git."""

import os
import sys

from hitherto.system import paths

_STATX_BTIME = 0x800
_USUAL_PORTS = ("22", "80", "443", "9418")


class Checkout:
    """A folder's place in its repository. Outside git, ``top`` and ``main`` are the folder.

    A submodule is part of the repository that holds it. ``remote`` is the address that a transcript
    gives, and counts only if the folder is gone.
    """

    def __init__(self, folder: str, remote: str = "") -> None:
        self.folder = paths.real(folder)
        self.top = self.main = self.folder  # of this work tree, and of the main one
        self.remote = self.branch = ""
        self.made = ""  # when the repository was; a move keeps that, and a new clone does not
        self.stamp = ""  # changes with that, and with the remote
        self.submodule = ""  # the top of the one that the folder lies in
        self.in_git = False
        for top in _self_and_parents(self.folder):
            if self.in_git and not _is_submodule(self.top, top):
                continue
            git_dir = _git_dir(top)
            if head := paths.text_of(os.path.join(git_dir, "HEAD")):
                self.submodule = self.submodule or (self.top if self.in_git else "")
                self._fill(top, git_dir, head)
        if not os.path.isdir(self.folder):
            self.top = _removed_worktree(self.folder, self.top)
            self.remote = self.remote if self.in_git else normalise_remote(remote)

    def _fill(self, top: str, git_dir: str, head: str) -> None:
        shared = paths.text_of(os.path.join(git_dir, "commondir"))
        common = paths.real(os.path.join(git_dir, shared))
        if shared and "/.git/modules/" in common:  # a worktree of a submodule
            common = common.partition("/.git/modules/")[0] + "/.git"
        self.in_git, self.top = True, top
        self.main = common.removesuffix("/.git") if shared else top
        self.remote = normalise_remote(
            _remote_url(paths.text_of(os.path.join(common, "config"))), self.main
        )
        target = _head_in_reftable(git_dir) if head.endswith("/.invalid") else head
        self.branch = target.partition("refs/heads/")[2]
        template = os.path.join(common, "description")  # written once, by `init` or `clone`
        self.made = str(os.stat(template).st_mtime_ns if os.path.exists(template) else 0)
        self.stamp = f"{self.made} {self.remote}"

    def upstream(self) -> str:
        """Its remote or, for a clone of a local clone, the remote of that."""
        source = Checkout(self.remote) if paths.is_full(self.remote) else None
        return (
            source.remote if source and source.top == self.remote and source.remote else self.remote
        )


def normalise_remote(url: str, base: str = "/") -> str:
    """One spelling for every address of a repository, without any login that it held."""
    scheme, has_scheme, rest = url.partition("://")
    if not url:
        return ""
    if paths.is_windows(folder := (rest or url).removeprefix("/") if scheme == "file" else url):
        return paths.real(folder).removesuffix(".git").rstrip("/")
    if scheme == "file" or (not has_scheme and ":" not in url.split("/")[0]):
        folder = rest or url
        folder = paths.real(folder if folder[0] == "/" else os.path.join(base, folder))
        return folder.removesuffix(".git").rstrip("/")
    host, _, path = rest.partition("/") if has_scheme else url.partition(":")
    host, _, port = host.rpartition("@")[2].partition(":")
    host += f":{port}" if port.isdigit() and port not in _USUAL_PORTS else ""
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host}/{path}".lower()


def split_port(remote: str) -> tuple[str, str]:
    """A normalised remote without its port, and the port."""
    address, slash, path = remote.partition("/")
    host, _, port = address.partition(":")
    return host + slash + path, port


def is_same_remote(one: str, other: str) -> bool:
    """Whether they differ at most in that only one has a port, as ssh and https addresses may."""
    (place, port), (other_place, other_port) = split_port(one), split_port(other)
    return (
        bool(place) and place == other_place and (port == other_port or not (port and other_port))
    )


def _self_and_parents(folder: str) -> list[str]:
    """The folder and its parents, short of the home folder, whose dotfiles may be a repository."""
    if paths.is_windows(folder) != (sys.platform == "win32"):
        return []  # it is on another machine
    found, stops = [folder], (paths.user_home(), "/")
    while found[-1] not in stops and (parent := os.path.dirname(found[-1])) not in stops:
        if (parent := paths.slashed(parent)) == found[-1]:
            break  # at a drive or a share, either of which may be a repository
        found.append(parent)
    return found


def _git_dir(top: str) -> str:
    pointer = paths.text_of(os.path.join(top, ".git")).partition("gitdir:")[2].strip()
    return os.path.join(top, pointer or ".git")


def _is_submodule(inner: str, outer: str) -> bool:
    """Whether the outer repository lists the inner one, or keeps its git folder."""
    if not os.path.exists(os.path.join(outer, ".git")):
        return False
    lines = paths.text_of(os.path.join(outer, ".gitmodules")).splitlines()
    listed = (line.partition("=")[2].strip().strip('"') for line in lines)
    modules = paths.real(os.path.join(_git_dir(outer), "modules"))
    is_kept = paths.is_inside(paths.real(_git_dir(inner)), modules)
    return is_kept or paths.between(outer, inner) in listed


def _removed_worktree(folder: str, top: str) -> str:
    """The top of a worktree that was kept in a folder such as `.worktrees`; else ``top``."""
    before, marker, after = folder.removeprefix(top).partition("worktrees/")
    return (
        top + before + marker + after.partition("/")[0]
        if marker and before.startswith("/.")
        else top
    )


def _head_in_reftable(git_dir: str) -> str:
    """The ref that HEAD names, or nothing if it is detached. See git-scm.com/docs/reftable.

    The newest table that has HEAD decides. Refs are sorted, so it stands near a table's start, as:
    no shared prefix, its length and type, its name, a varint, and its target's length and text.
    """
    folder = os.path.join(git_dir, "reftable")
    for name in reversed(paths.text_of(os.path.join(folder, "tables.list")).splitlines()):
        table = os.fsencode(paths.text_of(os.path.join(folder, name), most=1024))
        if record := table.partition(b"\0\x23HEAD")[2]:
            _, record = _varint(record)
            length, record = _varint(record)
            return os.fsdecode(record[:length])
        if b"\0\x21HEAD" in table:  # its value is a commit
            break
    return ""


def _varint(data: bytes) -> tuple[int, bytes]:
    """Git's number at the start of some bytes, and the rest."""
    value = -1
    for position, byte in enumerate(data):
        value = (value + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return value, data[position + 1 :]
    return 0, b""


def _remote_url(config: str) -> str:
    """The address of `origin`, else of the first remote."""
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, config.splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith('[remote "') and key.strip().lower() == "url":
            urls.setdefault(section.split('"')[1], value.strip().strip('"').replace("\\\\", "\\"))
    return urls.get("origin") or next(iter(urls.values()), "")


def birth(folder: str) -> str:
    """A folder's inode and when that was made, which a rename keeps; empty if not known."""
    import ctypes

    try:
        status = os.stat(folder)
        made = status.st_ctime if sys.platform == "win32" else 0  # before Python 3.12
        if born := getattr(status, "st_birthtime", made):
            return f"{status.st_ino} {born}"
        extended = ctypes.create_string_buffer(256)  # Linux's `struct statx`
        ctypes.CDLL(None).statx(0, os.fsencode(folder), 0, _STATX_BTIME, extended)
    except (OSError, AttributeError):
        return ""
    born = extended.raw[80:92]
    return f"{status.st_ino} {born.hex()}" if any(born) else ""
