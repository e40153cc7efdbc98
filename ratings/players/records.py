"""A player's results, as their page shows them: in all their matches, or the `recent` ones.

Custom Match counts in no statistic.
"""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Max, Min, Q, QuerySet, Value, When

from elefrac_admin.models import current_site
from ratings.core.days import Played
from ratings.core.records import MODES_WITHOUT_SIDES, Mode, Result, Winner
from ratings.models import IsLive, Match, Participant, Player
from ratings.players.history import Recent

TEAMMATES_SHOWN = 20
BEST_OF = ("exiles", "assists", "damage")
_COUNTS = Q(IsLive("match__imported_by"), match__has_result=True, match__voided=False) & ~Q(
    match__mode=Mode.CUSTOM
)

# In team modes the side's result counts, whatever a leaver's own line says.
_SIDED = ~Q(match__mode__in=MODES_WITHOUT_SIDES)
_WON = (_SIDED & Q(match__winner=F("team"))) | (~_SIDED & (Q(result=Result.WIN) | Q(placement=1)))
_DREW = (_SIDED & Q(match__winner=Winner.DRAW)) | (~_SIDED & Q(result=Result.DRAW))


class ModeRecord(NamedTuple):
    mode: str
    played: int
    wins: int
    losses: int
    draws: int
    best_placement: int | None


class BestScore(NamedTuple):
    label: str
    value: float
    line: Participant


class Teammate(NamedTuple):
    player: Player
    together: int
    last_played: Played


def record_by_mode(player: Player, recent: Recent | None = None) -> list[ModeRecord]:
    rows: Any = (
        _counted(player, recent)
        .values_list("match__mode")
        .annotate(
            played=Count("pk"),
            wins=Count("pk", filter=_WON),
            draws=Count("pk", filter=_DREW),
            best=Min("placement"),
        )
        .order_by("-played", "match__mode")
    )
    return [ModeRecord(mode, n, wins, n - wins - draws, draws, best) for mode, n, wins, draws, best in rows]


def total_record(player: Player) -> ModeRecord:
    """Adds up all modes."""
    modes = record_by_mode(player)
    totals = (sum(getattr(mode, name) for mode in modes) for name in ("played", "wins", "losses", "draws"))
    played, wins, losses, draws = totals
    return ModeRecord("", played, wins, losses, draws, None)


def most_wins(since: datetime | None, count: int) -> list[tuple[Player, int]]:
    """Of those with equally many wins, the older account comes first. That says nothing of ratings."""
    lines = Participant.objects.filter(_COUNTS, _WON, player__isnull=False)
    lines = lines.filter(match__played_at__gte=since) if since else lines
    leaders = list(lines.values_list("player").annotate(wins=Count("pk")).order_by("-wins", "player")[:count])
    players = Player.with_hidden.in_bulk([key for key, _ in leaders])
    return [(players[key], wins) for key, wins in leaders]


def latest_results(player: Player, count: int) -> list[tuple[Match, Result]]:
    """Gives the matches that count, the latest first, each with how it ended for the player."""
    ended = Case(
        When(_WON, Value(Result.WIN.value)),
        When(_DREW, Value(Result.DRAW.value)),
        default=Value(Result.LOSS.value),
    )
    lines = _counted(player, None).select_related("match").annotate(ended=ended)
    return [
        (line.match, Result(line.ended)) for line in lines.order_by("-match__played_at", "-match")[:count]
    ]


def latest_matches(player: Player, count: int) -> list[Match]:
    return [match for match, _ in latest_results(player, count)]


def best_scores(player: Player, recent: Recent | None = None) -> list[BestScore]:
    scores = []
    for stat in BEST_OF:
        lines = _counted(player, recent).filter(**{f"{stat}__gt": 0}).select_related("match")
        if line := lines.order_by(f"-{stat}", "match__played_at").first():
            word = current_site().words[stat].lower()
            scores.append(BestScore(f"Most {word}", getattr(line, stat), line))
    return scores


def recent_teammates(player: Player, recent: Recent | None = None) -> list[Teammate]:
    """Teammates are on the same side or, in a mode without sides, in the same party."""
    same_side = Q(match__participants__team=F("team"))
    same_party = Q(team=None, match__participants__party=F("party"))
    latest = list(
        _counted(player, recent)
        .filter(same_side | same_party)
        .annotate(teammate=F("match__participants__player"))
        .filter(~Q(teammate=player.pk), teammate__isnull=False)
        .values_list("teammate")
        .annotate(together=Count("pk"), last_at=Max("match__played_at"))
        .annotate(
            last_without_time=Max("match__played_at", filter=Q(match__played_on__isnull=False)),
            last_on=Max("match__played_on"),
        )
        .order_by("-last_at", "-together", "teammate")[:TEAMMATES_SHOWN]
    )
    players = Player.objects.in_bulk([key for key, *_ in latest])
    return [
        Teammate(players[key], together, Played(at, on if at == without_time else None))
        for key, together, at, without_time, on in latest
    ]


def _counted(player: Player, recent: Recent | None) -> QuerySet[Participant]:
    # Given the player as well, SQLite would go through all of their lines.
    lines = Participant.objects.filter(pk__among=recent.appearances) if recent else player.appearances
    return lines.filter(_COUNTS)
