"""Finds the columns that hold a sheet's players, and parts them into two sides."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from more_itertools import map_reduce

from elefrac_admin.tablefile.values import folded
from matchmaking.core.name_lists import any_names_in
from matchmaking.imports.guessing.columns import PLAYER_TITLE, Columns, is_number
from matchmaking.imports.guessing.words import words_in
from matchmaking.imports.layouts import SHEET

WINNER_TITLE = re.compile(
    r"^w(in|on|[a-z]?\d?$|[\W_])|winn|sieg|gagn|vainq|ganad|vinc|victor|승", re.IGNORECASE
)
LOSER_TITLE = re.compile(r"^l([a-z]?\d?$|[\W_])|los(er|ing|t|s)|verlie|perd|sconf|defeat|패", re.IGNORECASE)
_EQUIPMENT_TITLE = re.compile("char|champ|hero|deck|faction|race|civ|class|army|colou?r|role", re.IGNORECASE)
_ROLE_TITLE = re.compile(
    "offen|defen|attack|front|back|goalie|keeper|striker|partner|captain|sturm|abwehr", re.I
)
_OPPONENT_TITLE = re.compile("opp|rival|enemy|gegner|advers", re.IGNORECASE)
_TEAM_NUMBER = re.compile(r"(?:team|side|^t)\W*_?([12])", re.IGNORECASE)
# A score such as 1-0 has the first of these first, whichever column stands on the left.
_SIDES_IN_ORDER = [("home", "away"), ("white", "black"), ("heim", "gast"), ("a", "b")]
# With fewer rows, the columns of one pool may well have no name in common.
ROWS_TO_SHOW_A_POOL = 10


class Sides(NamedTuple):
    first: list[int]
    second: list[int]
    # Columns that repeat one of the row's sides, as a winner's name does.
    echoes: list[int]
    winners_first: bool = False


def find_sides(columns: Columns) -> Sides | None:
    if sides := _with_our_titles(columns):
        return sides
    pools = sorted(columns.pools, key=lambda pool: _unlikeliness(columns, pool))
    # Winners and losers may seldom change places, while the clubs that they play for make a pool.
    named = columns.titled(PLAYER_TITLE, columns.names)
    if not (pools and columns.titled(PLAYER_TITLE, pools[0])) and (
        sides := _winners_and_losers(columns, named)
    ):
        return sides
    if pools and len(columns.cells[0]) >= ROWS_TO_SHOW_A_POOL and not _is_equipment(columns, pools[0]):
        return _in_pool(columns, pools[0])
    return _by_titles(columns) or (_in_pool(columns, pools[0]) if pools else None)


def _with_our_titles(columns: Columns) -> Sides | None:
    for names in (("team1", "team2"), ("winners", "losers")):
        first, second = (
            [at for at in columns.free() if folded(columns.titles[at]) == name] for name in names
        )
        has_players_too = columns.titled(PLAYER_TITLE, (at for pool in columns.pools for at in pool))
        if first and second and not has_players_too:
            return Sides(first, second, _echoes_of(columns, first + second), names[0] == "winners")
    return None


def _unlikeliness(columns: Columns, pool: list[int]) -> tuple[bool, bool]:
    return _is_equipment(columns, pool), not columns.titled(PLAYER_TITLE, pool)


def _is_equipment(columns: Columns, pool: list[int]) -> bool:
    return len(columns.titled(_EQUIPMENT_TITLE, pool)) == len(pool)


def _in_pool(columns: Columns, pool: list[int]) -> Sides | None:
    stems = {_stem(columns.titles[at]) for at in pool}
    players = [at for at in columns.names if at in pool or _stem(columns.titles[at]) in stems]
    tell_the_result = columns.titled(WINNER_TITLE, players) + columns.titled(LOSER_TITLE, players)
    echoes = []
    for at in sorted(players, key=lambda at: (at in tell_the_result, at), reverse=True):
        others = [other for other in players if other != at]
        if len(others) > 1 and at in _echoes_of(columns, others):
            players.remove(at)
            echoes.append(at)
    sides = _winners_and_losers(columns, players) or _in_two(columns, players)
    return sides and sides._replace(echoes=sorted(echoes))


def _by_titles(columns: Columns) -> Sides | None:
    """Sides are winners and losers, two columns of lists, numbered columns, or two with well-known titles."""
    texts = [at for at in columns.names if not _EQUIPMENT_TITLE.search(columns.titles[at])]
    sides = _winners_and_losers(columns, columns.titled(PLAYER_TITLE, texts), may_leave_some=True)
    players = [
        at for at in columns.titled(PLAYER_TITLE, texts) if at not in columns.titled(WINNER_TITLE, texts)
    ]
    if not sides and not (len(players) > 1 and columns.titled(WINNER_TITLE, _echoes_of(columns, players))):
        sides = _winners_and_losers(columns, texts, may_leave_some=True)
    lists = [at for at in columns.free(lambda cell: len(any_names_in(cell)) > 1) if at in texts]
    runs = [run for run in map_reduce(texts, lambda at: _stem(columns.titles[at])).values() if len(run) > 1]
    of_players = [run for run in runs if columns.titled(PLAYER_TITLE, run)]
    known = dict(SHEET.guess_by_title(columns.titles))
    if not sides and len(runs) == 2 and len(of_players) != 1:
        sides = _in_two(columns, runs[0] + runs[1])
    if not sides and len(lists) >= 2:
        sides = _in_two(columns, lists[:2])
    if not sides and (of_players or len(runs) == 1):
        sides = _in_two(columns, (of_players or runs)[0])
    if not sides and {"team_1", "team_2"} <= known.keys():
        sides = Sides([columns.titles.index(known["team_1"])], [columns.titles.index(known["team_2"])], [])
    if not sides:  # Players may have numbers for names.
        ids = columns.titled(re.compile(r"id\b|^(winner|loser)s?$", re.IGNORECASE), columns.free(is_number))
        sides = _winners_and_losers(columns, ids, may_leave_some=True)
    return sides and sides._replace(echoes=_echoes_of(columns, sides.first + sides.second))


def _winners_and_losers(columns: Columns, among: list[int], *, may_leave_some: bool = False) -> Sides | None:
    losers = columns.titled(LOSER_TITLE, among)
    winners = [at for at in columns.titled(WINNER_TITLE, among) if at not in losers]
    is_whole = may_leave_some or len(winners) + len(losers) == len(among)
    return Sides(winners, losers, [], winners_first=True) if winners and losers and is_whole else None


def _in_two(columns: Columns, players: list[int]) -> Sides | None:
    for labels in _labellings([columns.titles[at] for at in players]):
        groups = map_reduce(zip(labels, players, strict=True), lambda pair: pair[0], lambda pair: pair[1])
        if len(groups) == 2 and None not in groups:
            first, second = (groups[label] for label in sorted(groups))
            if min(len(first), len(second)) > 1 or len(players) == 2:
                return Sides(first, second, [])
    half, is_odd = divmod(len(players), 2)
    return None if is_odd else Sides(players[:half], players[half:], [])


def _labellings(titles: list[str]) -> Iterator[list[Any]]:
    """Gives ways to tell each title's side, the surest first. Side 1 has the lower label."""

    def which_of(words: Sequence[str]) -> list[int | None]:
        found = [words_in(title).intersection(words) for title in titles]
        return [words.index(own.pop()) if len(own) == 1 else None for own in found]

    def from_the_left(labels: list[Any]) -> list[int | None]:
        return [None if label is None else labels.index(label) for label in labels]

    yield from map(which_of, _SIDES_IN_ORDER)
    yield from_the_left(which_of(("blue", "red")))
    yield [found[1] if (found := _TEAM_NUMBER.search(title)) else None for title in titles]
    yield [bool(_OPPONENT_TITLE.search(title)) for title in titles]
    if len(titles) == 2 or any(map(_ROLE_TITLE.search, titles)):
        yield which_of(("1", "2"))
    yield from_the_left(list(map(_stem, titles)))


def _echoes_of(columns: Columns, players: list[int]) -> list[int]:
    rows = [set().union(*row) for row in zip(*(columns.names.get(at, ()) for at in players), strict=False)]
    echoes = []
    for at, own in columns.names.items():
        repeats = [names <= row for names, row in zip(own, rows, strict=False) if names - {"draw", "tie"}]
        if at not in players and sum(repeats) > 0.7 * len(repeats):
            echoes.append(at)
    return echoes


def _stem(title: str) -> str:
    return folded(re.sub(r"\d+\W*$", "", title))
