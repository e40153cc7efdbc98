"""Proposes what a stranger's words for sides, results and winners mean."""

import re
from collections.abc import Sequence

from elefrac_admin.tablefile.values import folded
from matchmaking.core.odd_teams import SPECTATOR_WORDS

_RESULTS = {
    "draw": "draw drawn tie tied balanced even x unentschieden remis nul matchnul égalité empate pareggio "
    "gelijk gelijkspel 0_5",
    "win": "win won w winner victory yes true 1 1_0 sieg gewonnen victoire victoria",
    "loss": "loss lost lose l loser defeat no false 0 0_0 niederlage verloren défaite derrota",
}
_MEANT = {word: result for result, words in _RESULTS.items() for word in words.split()}
_NOT_PLAYED = re.compile(
    r"\W*|tb[ad]|pending|open|cancell?ed|void|abandoned|remake|postponed|unknown|unplayed|not? \w.*", re.I
)


def result_meant(cell: str) -> str | None:
    """A remark in brackets may follow the word."""
    return (
        None
        if re.search(r"\d[-:]\d|^-\d", cell.partition("(")[0])
        else _MEANT.get(folded(cell.partition("(")[0]))
    )


def words_in(title: str) -> set[str]:
    return {word.casefold() for word in re.findall(r"\d+|[A-Z]?[^\W\dA-Z_]+|[A-Z]", title)}


def guess_side(word: str, words: Sequence[str]) -> str | None:
    """Each guess here is our word, which is empty for an empty cell, or `None` to read it as written."""
    sides = [other for other in words if other.casefold() not in SPECTATOR_WORDS]
    return str(sorted(sides).index(word) + 1) if len(sides) == 2 and word in sides else None


def guess_result(word: str) -> str | None:
    return "" if _NOT_PLAYED.fullmatch(word) else result_meant(word)


def guess_winner(word: str, words: Sequence[str], seen_from: int | None) -> str | None:
    """`seen_from` is the side that the column's title names, as in "Blue won"."""
    meant = guess_result(word)
    if meant not in ("win", "loss"):
        return meant
    if word[0].isdigit() and (not seen_from or "2" in words):  # A bare 0 could be side 1, side 2 or a draw.
        return None
    side = seen_from or 1
    return str(side if meant == "win" else 3 - side)
