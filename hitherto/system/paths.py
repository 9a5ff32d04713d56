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
    """The folder that each sync deletes and makes anew, under a name that no user would pick."""
    return home(".hitherto-sync")


def launcher() -> str:
    return home("bin", "hitherto")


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
    path = path.replace("\\\\?\\UNC", "\\").removeprefix("\\\\?\\")  # the long forms
    path = path.replace("\\\\wsl$", "\\\\wsl.localhost")
    rest = os.path.normpath(path[2:].replace("\\", "/").lstrip("/"))
    start = f"{path[0].upper()}:/" if path[1:2] == ":" else path[:2]
    return start + ("" if rest == "." else rest)


def real(path: str) -> str:
    """The full path, through any symlinks. A Windows path stays one unless WSL has it here."""
    local = _in_wsl(path)
    is_elsewhere = is_windows(path) and (is_windows(local) or not os.path.exists(local))
    return portable(path) if is_elsewhere else os.path.realpath(local)


def relative(path: str, top: str) -> str:
    """From ``top`` if the path lies below it, also by way of a symlink or WSL; else as it is."""
    inside = portable(path) if is_inside(path, top) else _in_wsl(path)
    if inside.startswith("/") and not is_inside(inside, top):
        inside = os.path.realpath(inside)
    is_below = is_inside(inside, top) and inside[len(top) :][:1] == "/"
    return inside[len(top) + 1 :] if is_below else path


def _in_wsl(path: str) -> str:
    """Where WSL has a Windows path: a drive under /mnt, and its own share at the root."""
    path = portable(path)
    if path.lower().startswith("\\\\wsl.localhost/") and path.count("/") > 1:
        return "/" + path.split("/", 2)[2]
    return f"/mnt/{path[0].lower()}{path[2:]}" if is_windows(path) and path[1] == ":" else path


def is_inside(path: str, folder: str) -> bool:
    if is_windows(folder):
        path, folder = portable(path).lower(), portable(folder).lower()
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def printable(path: "os.PathLike[str] | str") -> str:
    """A path as a person would write it."""
    text, top = os.fspath(path), os.path.expanduser("~")
    return "~" + text.removeprefix(top) if is_inside(text, top) else text
