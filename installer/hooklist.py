"""Our hooks in a client's JSON. Both clients have them in the same shape."""

import shlex
from typing import Any

from hitherto.installer.entries import Entry
from hitherto.installer.jsontext import Keys

from hitherto.system import paths

TIMEOUT = 10  # seconds


def entry(event: str, *arguments: str, timeout: int = TIMEOUT) -> Entry:
    # Exit code 2, which a shell gives for many mishaps, would block the user's prompt.
    command = f"{shlex.join([paths.launcher(), 'hook', event, *arguments])} || true"
    hook = {"type": "command", "command": command, "timeout": timeout}
    return Entry(("hooks", event), {"hooks": [hook]})


def find(document: dict[str, Any]) -> list[Keys]:
    """Our groups; or only our hook, where the user has put one of theirs into the group."""
    found: list[Keys] = []
    events = document.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            hooks = hooks if isinstance(hooks, list) else []
            ours = [position for position, hook in enumerate(hooks) if _is_ours(hook)]
            if ours and len(ours) == len(hooks):
                found.append(("hooks", event, number))
            else:
                found += [("hooks", event, number, "hooks", position) for position in ours]
    return found


def _is_ours(hook: object) -> bool:
    try:
        words = shlex.split(str(hook.get("command"))) if isinstance(hook, dict) else []
    except ValueError:
        return False
    return words[1:2] == ["hook"] and words[0].endswith("/bin/hitherto")
