from typing import NamedTuple


class Source(NamedTuple):
    """A file, and the options that settle what it could leave ambiguous."""

    # Absolute, or within the uploads folder.
    path: str
    name: str = ""
    time_zone: str = "UTC"
    date_order: str = ""
    decimal: str = ""
    encoding: str = "utf-8"
