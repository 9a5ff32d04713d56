"""Telling, by its form alone, what a program put into the user's turn. Hooks import this."""

from hitherto.store import quickjson

MOST_ELEMENTS = 50
LEAD_IN = 300  # characters, of lines that only announce an element

_HTML_TEXT = """
    a article aside b body br button code dialog div footer form h1 h2 h3 h4 head header html i
    iframe img input label li link main meta nav ol p pre script section select span style svg table
    tbody td template textarea tr ul
"""
_HTML = frozenset(_HTML_TEXT.split())
# What an element that brings a message has in its name or attributes, and an error message lacks.
_SENDERS = ("agent", "teammate", "peer", "session", "task", "from=", "sender=", "source=")


def split(text: str) -> tuple[str, str]:
    """What a program wrote, and the rest, which a person typed.

    A program's text is all JSON, or it is in elements that stand first or last and are no HTML. A
    message from an agent or a task is a program's whole, with the remarks around it.
    """
    text = text.removeprefix("\ufeff").strip()
    if _is_json(text) or _is_message(text):
        return text, ""
    start, end = 0, len(text)
    for _ in range(MOST_ELEMENTS):
        if length := _leading_element(text[start:end]):
            start = end - len(text[start + length : end].lstrip())
        elif before := _trailing_element(text[start:end]):
            end = start + before
        else:
            break
    return f"{text[:start]}{text[end:]}".strip(), text[start:end].strip()


def split_typed(text: str) -> tuple[str, str]:
    """As `split`, for a text from a terminal. People write and paste XML with plain names there."""
    name = tag(text.lstrip())
    return ("", text.strip()) if name and not _is_made_up(name) else split(text)


def tag(text: str) -> str:
    """The name of the element that the text opens with."""
    words = text[1:300].replace(">", " > ").split(None, 1) if text.startswith("<") else []
    name = words[0] if words and text.startswith(words[0], 1) else ""
    return name if name.translate(str.maketrans("-:.", "___")).isidentifier() else ""


def _leading_element(text: str) -> int:
    """Its length; 0 if there is none, or if it is markup that a person pasted or speaks of."""
    name = tag(text)
    inside, closing, after = text.partition(f"</{name}>")
    if not (name and closing) or _is_html(inside):
        return 0
    is_in_sentence = "\n" not in inside and after[:1] == " " and after[1:2].islower()
    stands_apart = after.lstrip(" ")[:1] in ("", "\r", "\n") or "\n" in inside
    is_added = stands_apart or (_is_made_up(name) and not is_in_sentence)
    return len(inside + closing) if is_added else 0


def _trailing_element(text: str) -> int:
    """Where it begins; 0 if there is none, or if the person's words lead up to it."""
    closing = text[-100:].rstrip().rpartition("</")[2]
    name = tag(f"<{closing}")
    start = text.rfind(f"\n<{name}") if _is_made_up(name) and closing == f"{name}>" else -1
    is_pasted = text[:start].rstrip().endswith(":") or _is_html(text[start + 1 :])
    return 0 if start < 0 or is_pasted else start


def _is_html(element: str) -> bool:
    """A web component has a name with a hyphen, and HTML inside."""
    name, first_inside = tag(element), tag(element.partition(">")[2].lstrip())
    return name in _HTML or ("-" in name and first_inside in _HTML)


def _is_message(text: str) -> bool:
    """Whether it opens with a message's element, or with lines that announce one."""
    lead, _, rest = ("", "", text[1:]) if tag(text) else text.partition("\n<")
    is_announced = not lead or lead.rstrip().endswith(":") or not text.endswith(">")
    name, opening = tag(f"<{rest}"), rest[:300].partition(">")[0]
    return (
        name.replace("_", "-").endswith(("-message", "-notification"))
        and any(sender in opening for sender in _SENDERS)
        and (len(lead) <= LEAD_IN and is_announced)
        and f"</{name}>" in rest
    )


def _is_made_up(name: str) -> bool:
    return "-" in name or "_" in name


def _is_json(text: str) -> bool:
    """One value, or one on each line."""
    if not "".join(text[:100].split()).startswith(('{"', '[{"', '["')):
        return False
    return quickjson.is_valid(text) or quickjson.is_valid(f"[{','.join(text.splitlines())}]")
