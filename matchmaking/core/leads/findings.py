"""What a lead is, and how sure a signal must be to list one."""

import sys
from collections.abc import Mapping
from enum import StrEnum
from math import log10
from typing import NamedTuple, TypeVar

from ratings.core.ledger import Array

FALSE_LEAD_SHARE = 0.2
TELLING_MATCHES = 10

Suspect = TypeVar("Suspect")


class LeadKind(StrEnum):
    SMURF = "smurf"
    WIN_TRADING = "win_trading"
    THROWING = "throwing"
    LEAVING = "leaving"

    @property
    def label(self) -> str:
        return {
            LeadKind.SMURF: "Likely smurf",
            LeadKind.WIN_TRADING: "Win trading",
            LeadKind.THROWING: "Deliberate losing",
            LeadKind.LEAVING: "Habitual leaving",
        }[self]


class Finding(NamedTuple):
    """`sample` counts the matches it rests on, and `matches` holds the keys of a few telling ones."""

    kind: LeadKind
    players: tuple[int, ...]
    evidence: str
    sample: int
    strength: float
    matches: tuple[int, ...]


def shortlist(p_values: Mapping[Suspect, float]) -> dict[Suspect, float]:
    """Finds who stands out among all who were tested (Benjamini-Hochberg), and how strongly.

    Strength is -log10 of p times the number tested, so that a pair among thousands and a player among
    dozens can be compared.
    """
    tested = len(p_values)
    ranked = enumerate(sorted(p_values.values()), 1)
    cutoff = max((p for rank, p in ranked if p * tested <= FALSE_LEAD_SHARE * rank), default=-1.0)
    return {
        suspect: -log10(max(p, sys.float_info.min) * tested) for suspect, p in p_values.items() if p <= cutoff
    }


def latest_matches(plays: Array) -> tuple[int, ...]:
    return tuple(plays["match"][-TELLING_MATCHES:].tolist())
