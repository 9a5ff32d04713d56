"""Where things live. Paths are strings here because hooks cannot afford to import pathlib."""

import os


def user_home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def home(*parts: str) -> str:
    """A path inside Hitherto's own folder."""
    root = os.environ.get("HITHERTO_HOME") or "~/.hitherto"
    return os.path.join(os.path.abspath(os.path.expanduser(root)), *parts)


def database() -> str:
    return home("hitherto.db")


def config() -> str:
    return home("config.toml")


def config_stamp() -> str:
    """Changes whenever config.toml does."""
    try:
        status = os.stat(config())
    except FileNotFoundError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size}"


def sync_clone() -> str:
    """Made anew by each sync, and so under a name that no folder of the user's has."""
    return home(".hitherto-sync")


def launcher() -> str:
    return home("bin", "hitherto")


def session_file(folder: str, session: str) -> str:
    """A file for one session, whatever characters its id holds."""
    return home(folder, session.encode(errors="replace")[-100:].hex() + ".session")


def listed(folder: str) -> list[os.DirEntry[str]]:
    """Nothing for a folder that cannot be read."""
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def text_of(path: str) -> str:
    """A file's text without the space around it; nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).removeprefix("\ufeff").strip()
    except OSError:
        return ""


def make_folder(path: str) -> str:
    """Create a folder and its missing parents, each for the owner alone."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def owner_only(path: str, flags: int) -> int:
    """An ``opener`` for ``open`` whose new files only the owner can read."""
    return os.open(path, flags, 0o600)


def is_windows(path: str) -> bool:
    """Whether it is a full path with a drive or a share, as in a history from Windows."""
    has_drive = path[1:3] in (":\\", ":/") and path[0].isascii() and path[0].isalpha()
    return has_drive or path.startswith("\\\\")


def portable(path: str) -> str:
    """A Windows path in one spelling, such as `C:/code/shop`. Others stay as they are."""
    if not is_windows(path):
        return path
    rest = os.path.normpath(path[2:].replace("\\", "/").lstrip("/"))
    return (f"{path[0].upper()}:/" if path[1] == ":" else path[:2]) + ("" if rest == "." else rest)


def real(path: str) -> str:
    """The full path, through any symlinks. A Windows path is never taken for a relative one."""
    return portable(path) if is_windows(path) else os.path.realpath(path)


def is_inside(path: str, folder: str) -> bool:
    if is_windows(folder):
        path, folder = portable(path).lower(), portable(folder).lower()
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def printable(path: "os.PathLike[str] | str") -> str:
    """A path as a person would write it."""
    text, top = os.fspath(path), os.path.expanduser("~")
    return "~" + text.removeprefix(top) if is_inside(text, top) else text
