"""The one rule for previews: applying does what the preview showed.

A preview records its *basis*: which things it would change, and the rules and cutover that it rests on.
Applying works out the basis again, under the lock, and does nothing if it differs. Later results are no part
of it, unless they are among the things to be changed.
"""

import hashlib

from elefrac_admin.errors import Conflict


class StalePreview(Conflict):
    """Whoever catches it makes a fresh preview, once the transaction has been rolled back."""

    def __init__(self) -> None:
        super().__init__("What that preview showed has changed since, so nothing was done.")


def basis_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def require_basis(seen: str | None, now: str) -> None:
    """`seen` is `None` for a command, which shows no preview first."""
    if seen not in (None, now):
        raise StalePreview


class TooLongToWait(Exception):
    """The preview means replaying a long history, which is work for a job."""
