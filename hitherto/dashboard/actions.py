"""What the pages' buttons do."""

from hitherto.api import forget, read, remember, review
from hitherto.errors import HithertoError, VersionConflict
from hitherto.model import CURRENT

NOTICES = {
    "edit": "Saved.",
    "pin": "Pinned. Every greeting will have it.",
    "unpin": "Unpinned.",
    "forget": "Forgotten. Recall and greetings leave it out.",
    "undo": "It is back.",
    "accept": "Accepted.",
    "reject": "Rejected. It will not be proposed again.",
    "keep-both": "Both hold.",
}


def carry_out(action: str, ref: str, form: dict[str, str], folder: str) -> str:
    """Do what a button asks, and return the page to show next."""
    if action in ("edit", "pin", "unpin"):
        _revise(action, ref, form, folder)
    elif action in ("forget", "undo"):
        forget.forget(ref, apply=True, undo=action == "undo", project=folder)
    elif action == "accept":
        review.accept(ref, form.get("text"), folder)
    elif action == "reject":
        review.reject(ref, folder)
    elif action == "keep-both":
        review.keep_both(ref, folder)
    else:
        raise HithertoError("There is no such action.")
    return "/review" if action in ("accept", "reject", "keep-both") else f"/memories/{ref}"


def _revise(action: str, ref: str, form: dict[str, str], folder: str) -> None:
    memory = read.read(ref, project=folder, is_use=False).record
    if memory.state not in CURRENT:
        raise HithertoError(f"It is {memory.state} by now, so nothing was changed.")
    change: dict[str, object] = {"text": memory.text, "pin": action == "pin"}
    if action == "edit":
        version = int(form["version"]) if form.get("version", "").isdecimal() else None
        change = {"text": form.get("text", ""), "kind": form.get("kind"), "tag": form.get("tags")}
        change["expect_version"] = version  # somebody may have changed it since the page was shown
    try:
        remember.remember_one(change | {"key": ref}, folder)
    except VersionConflict as conflict:
        raise HithertoError(
            f"It was changed meanwhile, and now reads: {conflict.text}\n\n"
            f"Reload it and edit again. You wrote: {change['text']}"
        ) from None
