"""A released name. The code is in `ratings.core.records`."""

from ratings.core.records import Strength

__all__ = ["Strength"]
