"""Putting other people's text before the model, so that it stays within its record.

It must not end its quotation, pass for a ref of ours, or open or close a tag of the client's.
A prompt's hook imports this, and has no time for `re`.
"""

_HEX = frozenset("0123456789abcdef")
_NAME = "abcdefghijklmnopqrstuvwxyz0123456789_:-"
# A client's tags have a dash, an underscore or a colon in their names, or are among these.
_ROLES = ("system", "user", "human", "assistant", "developer", "instructions", "invoke", "result")


def quote(text: str) -> str:
    """One line between quotes, with those that it holds escaped as in JSON."""
    return '"' + '\\"'.join(map(_with_backslashes_doubled, inert(text).split('"'))) + '"'


def code(text: str) -> str:
    """One line between backticks: as in Markdown, more of them than it has in a row."""
    fence = "`"
    while fence in text:
        fence += "`"
    return f"`{inert(text)}`" if fence == "`" else f"{fence} {inert(text)} {fence}"


def name(text: str) -> str:
    """A path, a branch or a project: bare if it is plainly one name, and else in quotes."""
    return text if all(c.isalnum() or c in "/._-+@~…" for c in text) else quote(text)


def inert(line: str) -> str:
    """One line with refs and client tags defused. Doing it twice changes nothing."""
    first, *rest = without_host_tags(" ".join(line.splitlines())).replace("</", "<\\/").split("[")
    return first + "".join(f"({p[:13]}){p[14:]}" if _is_ref(p) else f"[{p}" for p in rest)


def without_host_tags(text: str, bracket: str = "&lt;") -> str:
    """The text with client tags escaped. All else stays, since a reader may use it as code."""
    first, *rest = text.split("<")
    return first + "".join((bracket if _is_host_tag(part) else "<") + part for part in rest)


def _is_host_tag(after_bracket: str) -> bool:
    """Whether this begins a client's tag or a mark like `<|im_end|>`. `<User>` is a type."""
    start = after_bracket[:80].removeprefix("/")
    rest = start.lower().lstrip(_NAME)
    tag = start[: len(start) - len(rest)]
    is_tag = tag[:1].isalpha() and (rest[:1] == ">" or (rest[:1].isspace() and ">" in rest))
    is_hosts = (tag.lower() in _ROLES and not tag.istitle()) or any(c in tag for c in "_:-")
    return (is_tag and is_hosts) or (start[:1] == "|" and "|>" in start)


def _is_ref(after_bracket: str) -> bool:
    is_closed = after_bracket[13:14] == "]"
    return is_closed and after_bracket[0] in "me" and _HEX.issuperset(after_bracket[1:13])


def _with_backslashes_doubled(part: str) -> str:
    """Double the backslashes at the end, which would undo the escape of the next quote."""
    return part + "\\" * (len(part) - len(part.rstrip("\\")))
