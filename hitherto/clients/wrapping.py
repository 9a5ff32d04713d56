"""Telling, by its form alone, what a program put into the user's turn. Hooks import this."""

MOST_ELEMENTS = 50
LEAD_IN = 200  # characters, of a line that only announces an element


def split(text: str) -> tuple[str, str]:
    """What a program wrote, and the rest, which a person typed.

    A program's text is all JSON, or it is in elements that stand first or last on lines of their
    own. A message from an agent or a task is a program's whole, with the remarks around it.
    """
    text = text.strip()
    if _is_json(text) or _is_message(text):
        return text, ""
    start, end = 0, len(text)
    for _ in range(MOST_ELEMENTS):
        if after := _leading_element(text, start, end):
            start = end - len(text[after:end].lstrip())
        elif before := _trailing_element(text, start, end):
            end = before
        else:
            break
    return f"{text[:start]}{text[end:]}".strip(), text[start:end].strip()


def tag(text: str) -> str:
    """The name of the element that the text opens with."""
    words = text[1:300].replace(">", " > ").split(None, 1) if text.startswith("<") else []
    name = words[0] if words and text.startswith(words[0], 1) else ""
    return name if name.replace("-", "_").replace(":", "_").isidentifier() else ""


def _leading_element(text: str, start: int, end: int) -> int:
    """Where it ends; 0 if there is none, or if it is markup within a person's sentence."""
    name = tag(text[start : min(start + 300, end)])
    closing = text.find(f"</{name}>", start, end) if name else -1
    if closing < 0:  # it was cut short, unless a person's sentence only names it
        is_named = text[start:end].partition(">")[2][:1] == " "
        return end if _is_made_up(name) and not is_named else 0
    after = closing + len(name) + 3
    return after if _is_made_up(name) or text[after:end][:1] in ("", "\r", "\n") else 0


def _trailing_element(text: str, start: int, end: int) -> int:
    """Where it begins; 0 if there is none. People end with pasted HTML, so its name must tell."""
    closing = text[max(start, end - 100) : end].rstrip().rpartition("</")[2]
    name = tag(f"<{closing}")
    is_closed = _is_made_up(name) and closing == f"{name}>"
    return max(text.rfind(f"\n<{name}", start, end), 0) if is_closed else 0


def _is_message(text: str) -> bool:
    """Whether it opens with a message's element, or with a line that announces one."""
    lead, _, rest = text.partition("\n")
    is_announced = len(lead) <= LEAD_IN and (lead.rstrip().endswith(":") or text[-1:] != ">")
    name = tag(text) or (tag(rest.lstrip()) if is_announced else "")
    return name.replace("_", "-").endswith(("-message", "-notification")) and f"</{name}>" in text


def _is_made_up(name: str) -> bool:
    return "-" in name or "_" in name


def _is_json(text: str) -> bool:
    opening = "".join(text[:100].split())
    return opening.startswith(('{"', '[{"')) and text.endswith("}" if text[0] == "{" else "]")
