"""The columns of each shape of matches file: a row for each player, or a row for each match."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any, NamedTuple, cast

from elefrac_admin.errors import Refusal
from elefrac_admin.names import composed
from elefrac_admin.tablefile.layout import (
    Choice,
    Column,
    Duration,
    Id,
    Label,
    Layout,
    Name,
    Number,
    PlayerId,
    Readers,
    Time,
    YesNo,
)
from elefrac_admin.tablefile.values import Unreadable, folded, read_id
from matchmaking.core.spellings import RESULT_SPELLINGS, TEAM_SPELLINGS
from ratings.core.records import MODE_SPELLINGS, SIDES, Mode, Result, Winner, mode_of
from ratings.core.reports import MAX_COUNT, MAX_DAMAGE, MAX_SCORE
from ratings.models import AddedMode, added_modes
from ratings.modes.editing import mode_spellings

_WINNERS = {word: Winner(team) for word, team in TEAM_SPELLINGS.items()} | {
    word: Winner.DRAW for word, result in RESULT_SPELLINGS.items() if result == Result.DRAW
}
HOW_TO_ADD_A_MODE = "add it with add_mode or --add-mode NAME, or map it with --value THEIRS=OURS"


class _Team(Choice):
    """Any other team is kept as text, because what it means depends on the rest of its match."""

    def read(self, cell: object, readers: Readers) -> object:
        try:
            return super().read(cell, readers)
        except Unreadable:
            return str(cell)


class Verdict(NamedTuple):
    """A winner's cell. If it is none of our words, it may be a score or a name in its row."""

    text: str
    winner: Winner | None


class _Winner(Choice):
    def read(self, cell: object, readers: Readers) -> Verdict:
        try:
            return Verdict(str(cell), cast(Winner, super().read(cell, readers)))
        except Unreadable:
            return Verdict(_as_score(cell), None)


class _Players(Column):
    """Text is parted into names later, by what the whole column shows."""

    def read(self, cell: object, readers: Readers) -> str:
        return composed(cell) if isinstance(cell, str) else read_id(cell)


class _FinalScore(Column):
    def read(self, cell: object, readers: Readers) -> str:
        return _as_score(cell)


def _as_score(cell: object) -> str:
    """A spreadsheet takes a typed 25:23 for a span of hours and minutes."""
    if isinstance(cell, timedelta):
        return "{}:{}".format(*divmod(round(cell.total_seconds() / 60), 60))
    return str(cell)


def _side(name: str, *also_called: str) -> _Players:
    return _Players(name, required=True, may_be_empty=True, may_repeat=True, also_called=also_called)


def _score(name: str, **options: Any) -> Number:
    return Number(name, -MAX_SCORE, MAX_SCORE, whole=False, **options)


_MATCH_ID_TITLES = ("match", "game_id", "game", "id", "spiel", "partie", "partida")
_RESULT_TITLES = ("outcome", "ergebnis", "résultat", "resultado", "risultato", "wynik")
_PLAYED_AT = Time(
    "played_at",
    required=True,
    also_called=("date", "timestamp", "datetime", "when", "at", "datum", "fecha", "data", "time", "day"),
)
_MODE = Choice(
    "mode",
    MODE_SPELLINGS,
    f"one of {', '.join(Mode)}",
    required=True,
    also_called=("game_mode", "queue", "playlist", "format", "modus", "modo"),
)
_MAP = Label("map", is_lenient=True, also_called=("map_name", "arena", "karte", "carte", "mapa"))
_DURATION = Duration("duration", is_lenient=True, also_called=("length", "dauer", "durée", "duración"))

MATCHES_FILE = Layout(
    "matches",
    (
        Id("match_id", required=True, also_called=_MATCH_ID_TITLES),
        _PLAYED_AT,
        _MODE,
        PlayerId(
            "player_id",
            required=True,
            also_called=("user_id", "steam_id", "player", "user", "spieler", "joueur", "jugador", "name"),
        ),
        Name("player_name", also_called=("name", "nick", "nickname", "player")),
        _Team("team", TEAM_SPELLINGS, "1 or 2", also_called=("side", "mannschaft", "équipe", "equipo")),
        Choice(
            "result",
            RESULT_SPELLINGS,
            "win, loss or draw",
            also_called=(*_RESULT_TITLES, "won", "win", "w/l", "win/loss"),
        ),
        Id("party_id"),
        Number("exiles", 0, MAX_COUNT, stand_ins=("kills",)),
        Number("assists", 0, MAX_COUNT),
        Number("times_exiled", 0, MAX_COUNT, stand_ins=("deaths",)),
        Number("damage", 0, MAX_DAMAGE, whole=False),
        YesNo("left"),
        YesNo("joined_late"),
        YesNo("is_bot"),
        YesNo("pvp_stats"),
        Number("placement", 1, MAX_COUNT),
        Label("class"),
        # These are lenient, because files that held anything under such titles have always imported.
        _score("team_score", is_lenient=True, also_called=("points_for", "goals_for", "score_for")),
        _score("score", is_lenient=True, also_called=("points",)),
        _MAP,
        _DURATION,
        _score("rating_after", is_lenient=True),
    ),
    can_skip_bad=True,
)

# What an import reads. The two further columns only ever stand in for a result, so no export has them.
PLAYER_ROWS = MATCHES_FILE._replace(
    columns=(
        *MATCHES_FILE.columns,
        _score("margin", is_lenient=True, also_called=("plus_minus", "goal_difference", "differential")),
        _score(
            "opponent_score",
            is_lenient=True,
            also_called=("opp_score", "points_against", "goals_against", "score_against", "against"),
        ),
    )
)

_FINAL_SCORE = _FinalScore("final_score", may_repeat=True)
_OF_ANY_SHEET = (_FINAL_SCORE, Id("match_id", also_called=_MATCH_ID_TITLES[1:2]), _MODE, _MAP, _DURATION)
WINNER_EXPECTED = (
    "1, 2, draw, a score, a side's player or a word of its title; map any other with --value THEIRS=OURS"
)
_WINNER_TITLES = ("won", "sieger", "gewinner", "gagnant", "vainqueur", "ganador", "vincitore", "winnaar")
SHEET = Layout(
    "match-per-row",
    (
        _PLAYED_AT,
        _side("team_1", "team_a", "home", "player_1", "blue", "heim", "white", "player_a", "home_team"),
        _side("team_2", "team_b", "away", "player_2", "red", "gast", "black", "player_b", "away_team"),
        _Winner(
            "winner", _WINNERS, WINNER_EXPECTED, also_called=("result", *_WINNER_TITLES, *_RESULT_TITLES)
        ),
        _score("team_1_score", also_called=("score_1",)),
        _score("team_2_score", also_called=("score_2",)),
        *_OF_ANY_SHEET,
    ),
    can_skip_bad=True,
)
WINNERS_SHEET = Layout(
    "winners-and-losers",
    (
        _PLAYED_AT,
        _side("winners"),
        _side("losers"),
        YesNo("draw", also_called=("tie", "is_draw", "drawn", "unentschieden", "remis", "empate")),
        _score("winner_score", also_called=("winning_score", "winners_score")),
        _score("loser_score", also_called=("losing_score", "losers_score")),
        *_OF_ANY_SHEET,
    ),
    can_skip_bad=True,
)
SHAPES = (SHEET, WINNERS_SHEET, PLAYER_ROWS)


def names_in(layout: Layout) -> set[str]:
    return {column.name for column in layout.columns}


def shape_with(names: Iterable[str]) -> Layout | None:
    """Returns the first shape that has one of these columns to itself."""
    wanted = set(map(folded, names))
    for shape in SHAPES:
        elsewhere = {name for other in SHAPES if other is not shape for name in names_in(other)}
        if wanted & set(map(folded, names_in(shape) - elsewhere)):
            return shape
    return None


def side_columns(layout: Layout) -> list[str]:
    return [column.name for column in layout.columns if isinstance(column, _Players)]


def default_mode(written: str, new_modes: Sequence[AddedMode]) -> str | None:
    """Returns the key of the mode that `--mode` names, if it names any."""
    key = mode_spellings(new_modes).get(folded(written))
    if written and not key:
        raise Refusal(f"There is no mode called {written!r}. Add it with add_mode or --add-mode NAME.")
    return mode_of(key) if key else None


def with_modes(layout: Layout, new_modes: Sequence[AddedMode], *, has_default: bool) -> Layout:
    keys = ", ".join([*Mode, *added_modes(), *(mode.key for mode in new_modes)])
    return layout.with_column(
        "mode",
        meanings=mode_spellings(new_modes),
        expected=f"one of {keys}; {HOW_TO_ADD_A_MODE}",
        required=not has_default,
    )


def with_side_words(layout: Layout, titles: Sequence[Sequence[str]]) -> Layout:
    """Lets the winner be a word that only one side's titles hold, such as Blue for Blue team."""
    words = [
        {
            folded(word)
            for title in own
            for word in (title, *re.findall(r"[^\W_]+", title), *re.findall(r"[^\W\d_]+", title))
        }
        for own in titles
    ]
    meanings = {folded(word): winner for word, winner in _WINNERS.items()}
    for side, own, other in zip(SIDES, words, reversed(words), strict=True):
        meanings |= {word: Winner(side) for word in own - other if word and not word.isdigit()}
    return layout.with_column("winner", meanings=meanings)
