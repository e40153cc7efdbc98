"""Proposes what a stranger's columns and words mean. An admin always sees a proposal before it is used."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from more_itertools import map_reduce

from elefrac_admin.tablefile.layout import Layout
from elefrac_admin.tablefile.outline import Outline
from elefrac_admin.tablefile.times import TimeReader
from elefrac_admin.tablefile.values import Unreadable, folded
from matchmaking.core.odd_teams import SPECTATOR_WORDS
from matchmaking.imports.layouts import MATCHES_FILE, SHEET

Pairs = list[tuple[str, str]]

_DRAWS = {
    "draw",
    "drawn",
    "tie",
    "tied",
    "balanced",
    "even",
    "x",
    "unentschieden",
    "remis",
    "nul",
    "matchnul",
    "égalité",
    "empate",
    "pareggio",
    "gelijk",
    "gelijkspel",
}
_WINS = {
    "win",
    "won",
    "w",
    "winner",
    "victory",
    "yes",
    "true",
    "1",
    "sieg",
    "gewonnen",
    "victoire",
    "victoria",
}
_LOSSES = {
    "loss",
    "lost",
    "l",
    "loser",
    "defeat",
    "no",
    "false",
    "0",
    "niederlage",
    "verloren",
    "défaite",
    "derrota",
}
_SCORE_TITLE = re.compile("score|goal|point|pts|round|punkt|tore|buts|gol|punt", re.IGNORECASE)


def guess_shape(outline: Outline) -> tuple[Layout, Pairs]:
    """Returns the likelier shape, and pairs of our column and theirs."""
    by_player = MATCHES_FILE.guess_by_title(outline.titles)
    sides = _sides(outline)
    if not sides or {"match_id", "player_id", "team"} <= dict(by_player).keys():
        return MATCHES_FILE, _with_time(by_player, outline)

    taken = {title for _, title in sides}
    by_title = SHEET.guess_by_title([title for title in outline.titles if title not in taken])
    pairs = _with_time(sides + [pair for pair in by_title if pair[0] not in ("team_1", "team_2")], outline)
    if "team_1_score" not in dict(pairs):
        numbers = _columns_of(outline, pairs, lambda cell: re.fullmatch(r"-?\d{1,4}([.,]\d+)?", cell))
        scores = list(filter(_SCORE_TITLE.search, numbers)) or ([] if "winner" in dict(pairs) else numbers)
        pairs += zip(("team_1_score", "team_2_score"), scores, strict=True) if len(scores) == 2 else []
    if "winner" not in dict(pairs):
        words = _DRAWS | {folded(word) for title in taken for word in (title, *title.split())}
        pairs += [
            ("winner", title) for title in _columns_of(outline, pairs, lambda cell: folded(cell) in words)[:1]
        ]
    return SHEET, pairs


def guess_meaning(column: str, word: str, words: Sequence[str]) -> str | None:
    """Returns our word, which is empty for an empty cell, or `None` to read it as it is written."""
    if column == "team":
        sides = [other for other in words if other.casefold() not in SPECTATOR_WORDS]
        return str(sorted(sides).index(word) + 1) if len(sides) == 2 and word in sides else None
    if folded(word) in _DRAWS:
        return "draw"
    if column == "result":
        return "win" if folded(word) in _WINS else "loss" if folded(word) in _LOSSES else ""
    return ""


def _sides(outline: Outline) -> Pairs:
    """Sides are two columns of lists, or two runs of numbered columns, or two with well-known titles."""
    lists = _columns_of(
        outline,
        [],
        lambda cell: re.search(r"[^\W\d].*[,;\n]|\d{5}[,;\n] ?\d{5}", cell) and not _is_time(cell),
    )
    if len(lists) >= 2:
        return [("team_1", lists[0]), ("team_2", lists[1])]
    names = _columns_of(outline, [], lambda cell: not re.fullmatch(r"[\d.,-]{1,6}", cell))
    runs = map_reduce(names, lambda title: folded(re.sub(r"\d+\W*$", "", title)))
    numbered = [titles for titles in runs.values() if len(titles) > 1]
    if len(numbered) == 2:
        return [(f"team_{side}", title) for side, titles in enumerate(numbered, 1) for title in titles]
    known = [pair for pair in SHEET.guess_by_title(outline.titles) if pair[0] in ("team_1", "team_2")]
    if len(known) == 2:
        return known
    return (
        list(zip(("team_1", "team_2"), numbered[0], strict=True)) if list(map(len, numbered)) == [2] else []
    )


def _with_time(pairs: Pairs, outline: Outline) -> Pairs:
    if "played_at" in dict(pairs):
        return pairs
    return [("played_at", title) for title in _columns_of(outline, pairs, _is_time)[:1]] + pairs


def _columns_of(outline: Outline, paired: Pairs, fits: Callable[[str], object]) -> list[str]:
    """Returns the titles, not yet paired, of the columns in which most filled cells fit."""
    found, taken = [], {title for _, title in paired}
    for position, title in enumerate(outline.titles):
        cells = [row[position] for row in outline.first_rows if row[position]]
        if title and title not in taken and 2 * sum(bool(fits(cell)) for cell in cells) > len(cells):
            found.append(title)
    return found


def _is_time(cell: str) -> bool:
    for order in ("dmy", "mdy"):
        with suppress(Unreadable):
            return bool(TimeReader(date_order=order).read(cell))
    return False
