"""Keeps users' words as text in Discord."""

import re

MESSAGE_LENGTH = 2000
# Styles, links, mentions and emoji. Headings and lists need the start of a line.
_MARKUP = re.compile(r"[\\*_~`|<>\[\]@]|:(?=\S)|^ *[#-]", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^( *\d+)\.", re.MULTILINE)


def escaped(text: str) -> str:
    text = _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)
    return _LIST_NUMBER.sub(r"\1\\.", text)


def length_of(text: str) -> int:
    """Counts an emoji twice, as the stricter of Discord's ways to count does."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def cut(text: str, most: int) -> str:
    if length_of(text) <= most:
        return text
    return text.encode("utf-16-le", "surrogatepass")[: 2 * (most - 1)].decode("utf-16-le", "ignore") + "…"
