import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple


class Source(NamedTuple):
    """A file, and the options that settle what it could leave ambiguous."""

    # Empty for an upload, until `uploads.on_this_machine` has fetched it.
    path: str
    name: str = ""
    time_zone: str = "UTC"
    date_order: str = ""
    decimal: str = ""
    encoding: str = "utf-8"
    # An upload's digest.
    upload: str = ""
    # Pairs of our column and theirs, and pairs of their word and ours. A blank second stands for none.
    columns: Sequence[Sequence[str]] = ()
    values: Sequence[Sequence[str]] = ()
    # The mode of the rows that name none, and the names of modes to add along with the matches.
    mode: str = ""
    new_modes: Sequence[str] = ()
    skip_bad: bool = False
    channels: Sequence[str] = ()
    # The sheets of a workbook to read as one table, in this order.
    sheets: Sequence[str] = ()
    # The encoding that was chosen on the page, now or earlier. It is never used for text that is UTF-8.
    fallback_encoding: str | None = None

    # What stands between the names in a cell, or "none". Otherwise the cells themselves show it.
    names_between: str | None = None
    # Rows with no date were played in the order in which they stand.
    in_order: bool = False
    # Otherwise a sheet is known again by its titles and mode.
    source_name: str | None = None
    # The admin has confirmed a reading that gives an unlikely club.
    as_read: bool = False

    def as_json(self) -> dict[str, Any]:
        """Leaves out the lists and switches that are not in use."""
        return {name: value for name, value in self._asdict().items() if value or value == ""}

    def as_arguments(self) -> str:
        """Returns what would follow an import command, for it to read the file in the same way."""
        single = {
            "timezone": "time_zone",
            "date-order": "date_order",
            "decimal": "decimal",
            "encoding": "encoding",
            "mode": "mode",
            "names-between": "names_between",
            "source": "source_name",
        }
        options = [
            (flag, getattr(self, name))
            for flag, name in single.items()
            if getattr(self, name) != self._field_defaults[name]
        ]
        options += [("encoding", self.fallback_encoding)] if self.fallback_encoding else []
        options += [("sheet", name) for name in self.sheets]
        options += [("column", "=".join(pair)) for pair in self.columns]
        options += [("value", "=".join(pair)) for pair in self.values]
        options += [("add-mode", name) for name in self.new_modes]
        options += [("channel", channel) for channel in self.channels]

        words = [shlex.quote(self.name)]
        for flag, value in options:
            # After a space, a value that starts with a dash would be taken for a flag.
            joint = "=" if value.startswith("-") else " "
            words.append(f"--{flag}{joint}{shlex.quote(value)}")
        switches = {"--in-order": self.in_order, "--as-read": self.as_read, "--skip-bad": self.skip_bad}
        words += [flag for flag, is_on in switches.items() if is_on]
        return " ".join(words)


def read_pair(text: str, shape: str) -> list[str]:
    """Their part may hold an equals sign itself, so the text is cut at the one beside ours."""
    first, sign, second = text.partition("=") if shape.startswith("OURS") else text.rpartition("=")
    if not (sign and first.strip()):
        raise ValueError(f"{text!r}: expected {shape}")
    return [first.strip(), second.strip()]
