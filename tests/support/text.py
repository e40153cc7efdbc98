import re


class Text(str):
    """Output in which `in` never splits a number, so that "0 of 140" is not found in "140 of 140"."""

    def __contains__(self, part):
        before = r"(?<!\d)(?<!\d[,.])" if part[:1].isdigit() else ""
        after = r"(?![,.]?\d)" if part[-1:].isdigit() else ""
        return re.search(before + re.escape(part) + after, self) is not None
