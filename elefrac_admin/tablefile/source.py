from typing import NamedTuple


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
