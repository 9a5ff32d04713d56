"""Shortening and tidying text."""

GAP = "\n[…]\n"
# Stars around words. Those of `2**8`, `f(**a, **b)` and `src/**/*.py` do not match.
EMPHASIS = r"(?a)(?<![\w*/)\]\\])(\*\*?)(?![\s*/.,)])((?:(?!\1).){1,300}+)(?<![\s*/(])\1(?![\w*/(])"


def encodable(text: str) -> str:
    """The text with `?` for each lone surrogate, which neither UTF-8 nor SQLite takes."""
    return text.encode(errors="replace").decode()


def one_line(text: str, limit: int) -> str:
    """The start of the text on one line, cut between words."""
    line = " ".join(text[: limit * 20].split())
    if len(line) <= limit:
        return line
    cut = line.rfind(" ", limit * 2 // 3, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(" ,;:") + "…"


def head_and_tail(text: str, limit: int) -> str:
    """At most ``limit`` bytes of the text, without its middle."""
    data = text.encode()
    if len(data) <= limit:
        return text
    half = (limit - len(GAP.encode())) // 2
    return data[:half].decode(errors="ignore") + GAP + data[-half:].decode(errors="ignore")


def is_page(text: str) -> bool:
    """Whether it begins like a page that Hitherto renders, which is never evidence."""
    return "*Hitherto writes this " in text[:600]


def count(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("ry") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def first_line(text: str, limit: int) -> str:
    """A memory's headline, without Markdown's marks for headings and bold."""
    return one_line(without_bold(text.lstrip("# \n").partition("\n")[0][: limit * 20]), limit)


def without_bold(text: str) -> str:
    """The text without Markdown's marks for bold. Code keeps its stars."""
    if "**" not in text:
        return text
    import re  # too slow an import for a hook that does not need it

    pattern = EMPHASIS + r"|```(?s:.*?)```|`[^`\n]*+`"
    return re.sub(pattern, lambda found: found[2] if found[1] == "**" else found[0], text)
