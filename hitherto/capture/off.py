"""Sessions that stay out of memory for good.

Each is an empty file, so that a hook can mark one whatever state the store is in.
"""

import os

from hitherto import paths
from hitherto.store.checkout import Checkout


def is_requested() -> bool:
    return os.environ.get("HITHERTO_OFF", "").lower() not in ("", "0", "false", "no")


def mark(session: str) -> None:
    paths.make_folder(paths.home("off"))
    os.close(paths.owner_only(paths.session_file("off", session), os.O_CREAT))


def is_marked(session: str) -> bool:
    return os.path.exists(paths.session_file("off", session))


def is_excluded(checkout: Checkout, excluded: list[str]) -> bool:
    folders = (checkout.folder, checkout.main)
    return any(paths.is_inside(folder, top) for folder in folders for top in excluded)
