"""Where things live. Paths are strings here because hooks cannot afford to import pathlib.

On Windows too they are spelt with slashes, as in `C:/code/shop` and `\\\\server/share/shop`.
"""

import os
import sys

PROGRAM = "hitherto.exe" if sys.platform == "win32" else "hitherto"
_DEVICES = ("con", "prn", "aux", "nul")


def user_home() -> str:
    return real(os.path.expanduser("~"))


def home(*parts: str) -> str:
    """A path inside Hitherto's own folder."""
    return absolute(os.environ.get("HITHERTO_HOME") or "~/.hitherto", *parts)


def absolute(path: str, *parts: str) -> str:
    """The full path of one that may begin with ~, or of something below it. Links stay."""
    return slashed(os.path.join(os.path.abspath(os.path.expanduser(path)), *parts))


def database() -> str:
    return home("hitherto.db")


def config() -> str:
    return home("config.toml")


def git_stamp(folder: str) -> str:
    """A text that changes whenever a repository's HEAD or a trunk moves. It starts no git."""
    stamp = ""
    for name in ("HEAD", "logs/HEAD", "refs/heads", "refs/remotes/origin", "reftable"):
        try:
            stamp += f"{os.stat(f'{folder}/.git/{name}').st_mtime_ns} "
        except OSError:
            continue
    return stamp


def config_stamp() -> str:
    """A text that changes whenever config.toml does."""
    try:
        status = os.stat(config())
    except FileNotFoundError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


def sync_clone() -> str:
    """The sync remote's clone, which is often deleted, under a name that no user would pick."""
    return home(".hitherto-sync")


def launcher() -> str:
    return home("bin", PROGRAM)


def session_file(folder: str, session: str) -> str:
    """A file for one session, whatever characters its id holds."""
    return home(folder, session.encode(errors="replace")[-100:].hex() + ".session")


def listed(folder: str) -> list[os.DirEntry[str]]:
    """A folder's entries; none if it cannot be read."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def text_of(path: str, most: int = -1) -> str:
    """A file's text without the space around it; nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(most)).removeprefix("\ufeff").strip()
    except OSError:
        return ""


def make_folder(path: str) -> str:
    """Create a folder and its missing parents, each for the owner alone."""
    if not os.path.isdir(path):
        if (parent := os.path.dirname(path)) != path:  # else it is a drive that is not there
            make_folder(parent)
        os.makedirs(path, mode=0o700, exist_ok=True)
        if sys.platform == "win32":
            from hitherto.system.windows import access

            access.make_private(path)
    return path


def owner_only(path: str, flags: int) -> int:
    """An ``opener`` for ``open`` whose new files only the owner can read."""
    return os.open(path, flags, 0o600)


def is_windows(path: str) -> bool:
    """Whether it is a full path with a drive or a share, as in a history from Windows."""
    has_drive = path[1:3] in (":\\", ":/") and path[0].isascii() and path[0].isalpha()
    return has_drive or path.startswith("\\\\")


def is_full(path: str) -> bool:
    """Whether it is a full path on any system."""
    return path.startswith("/") or is_windows(path)


def server_of(path: str) -> str | None:
    """The machine whose share a path is on. WSL's own is on this one."""
    path = portable(slashed(path)).lower()
    is_shared = path.startswith("\\\\") and not path.startswith("\\\\wsl.localhost/")
    return path[2:].partition("/")[0] if is_shared else None


def slashed(path: "os.PathLike[str] | str") -> str:
    """A path that this machine has spelt, in our spelling. Only Windows has another."""
    text = os.fspath(path)
    if sys.platform == "win32":
        text = "\\\\" + text[2:] if text.startswith("//") else text
        return portable(text) if is_windows(text) else text.replace("\\", "/")
    return text


def normal(path: str) -> str:
    """A path from any system, without `.`, `..` and doubled slashes."""
    return portable(path) if is_windows(path) else slashed(os.path.normpath(path))


def portable(path: str) -> str:
    """A Windows path in one spelling, such as `C:/code/shop`. Others stay as they are."""
    if not is_windows(path):
        return path
    path = path.replace("\\\\?\\UNC", "\\").removeprefix("\\\\?\\")  # the long forms
    path = path.replace("\\\\wsl$", "\\\\wsl.localhost")
    rest = os.path.normpath(path[2:].replace("\\", "/").lstrip("/")).replace("\\", "/")
    start = f"{path[0].upper()}:/" if path[1:2] == ":" else path[:2]
    return start + ("" if rest == "." else rest)


def real(path: str) -> str:
    """The full path, through any links. Another system's stays as it is, unless it is here too."""
    local = _local(path)
    if sys.platform == "win32":
        is_here = not local.startswith("/")
        return slashed(os.path.realpath(local)) if is_here else normal(path)
    is_elsewhere = is_windows(path) and (is_windows(local) or not os.path.exists(local))
    return portable(path) if is_elsewhere else os.path.realpath(local)


def relative(path: str, top: str) -> str:
    """From ``top`` if the path lies below it, also by way of a symlink or WSL; else as it is."""
    inside = portable(path) if is_inside(path, top) else _local(path)
    if is_full(inside) and not is_inside(inside, top):
        inside = real(inside)
    is_below = is_inside(inside, top) and inside[len(top) :][:1] == "/"
    return inside[len(top) + 1 :] if is_below else path


def join(folder: str, name: str) -> str:
    """What a shell in that folder means by a name."""
    name = with_drive(folder, name)
    return name if is_windows(name) else os.path.join(folder, name)


def with_drive(folder: str, name: str) -> str:
    """The name with C: for /c or /mnt/c, if it was written in a folder of Windows."""
    short = name.removeprefix("/mnt")
    drive = f"{short[1:2]}:{short[2:]}"
    return drive if is_windows(folder) and short[:1] == "/" and is_windows(drive) else name


def of_url(url: str) -> str:
    """The path in a `file:` address of any system. Other text stays as it is."""
    from urllib.parse import unquote

    if not url.startswith("file://"):
        return url
    path = unquote(url.removeprefix("file://"))
    return path[1:] if is_windows(path[1:]) else path


def between(start: str, path: str) -> str:
    """The way from a folder to a path, perhaps with `..`; the full path if on another drive."""
    try:
        return slashed(os.path.relpath(path, start))
    except ValueError:
        return path


def _local(path: str) -> str:
    """Where this machine would have another system's path.

    WSL has a drive under /mnt and its own share at the root. Git Bash writes C: as /c.
    """
    path = portable(slashed(path))
    if sys.platform == "win32":
        _, letter, rest = [*path.removeprefix("/mnt").split("/", 2), "", ""][:3]
        is_drive = path[:1] == "/" and len(letter) == 1 and os.path.isdir(f"{letter}:/")
        return f"{letter.upper()}:/{rest}" if is_drive else path
    if path.lower().startswith("\\\\wsl.localhost/") and path.count("/") > 1:
        return "/" + path.split("/", 2)[2]
    return f"/mnt/{path[0].lower()}{path[2:]}" if is_windows(path) and path[1] == ":" else path


def tops() -> list[str]:
    """The folders that all others lie in."""
    drives = (f"{chr(letter)}:/" for letter in range(ord("A"), ord("Z") + 1))
    return list(filter(os.path.isdir, drives)) if sys.platform == "win32" else ["/"]


def is_inside(path: str, folder: str) -> bool:
    if is_windows(folder):
        path, folder = portable(path).lower(), portable(folder).lower()
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def may_be_inside(path: str, folder: str) -> bool:
    """`is_inside`, whatever the letter case and the Unicode form, unless those tell two apart.

    macOS ignores both, as do some disks on Linux, and `real` leaves them as they were typed.
    """
    if is_inside(path, folder):
        return True
    if not is_inside(folded(path), folded(folder)):
        return False
    namesake = "/".join(path.split("/")[: folder.count("/") + 1])
    try:
        return os.path.samefile(namesake, folder)
    except (OSError, ValueError):
        return True


def folded(text: str) -> str:
    """In small letters, with each accent joined to its letter."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return text.lower()


def printable(path: "os.PathLike[str] | str") -> str:
    """A path as a person would write it."""
    text, top = slashed(path), slashed(os.path.expanduser("~"))
    return "~" + text[len(top) :] if is_inside(text, top) else text


def pattern(folder: str) -> str:
    """A regular expression for a folder: one of Windows in any case, and as any shell spells it."""
    import re

    if not is_windows(folder):
        return re.escape(folder)
    start = f"(?:{folder[0]}:|/{folder[0]})" if folder[1] == ":" else "/"
    spelled = start + re.escape(folder[2:])
    return "(?i:" + spelled.replace("/", r"[/\\]+") + ")"


def unreserved(name: str) -> str:
    """The start of a file's name, changed if Windows would take it for a device, as `aux.js`."""
    first, dot, rest = name.partition(".")
    is_port = first[:3].lower() in ("com", "lpt") and len(first) == 4 and first[3].isdigit()
    return f"{first}-{rest}" if dot and (is_port or first.lower() in _DEVICES) else name
