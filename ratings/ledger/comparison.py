"""How a replay differs from the live ratings."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from elefrac_admin.jobs.reporting import Report
from elefrac_admin.wording import counted
from ratings.ledger.full_replay import FullReplay
from ratings.ledger.snapshots import tallies
from ratings.models import Generation, Player, PlayerRating

# Smaller moves do not show at two decimals.
SMALLEST_MOVE = 0.005
MOVERS_SHOWN = 10


class Move(NamedTuple):
    player: int
    before: float
    after: float


class Comparison(NamedTuple):
    matches: int
    rated: int
    rated_before: int
    players: int
    seeded: int
    behind: bool
    moves: list[Move]
    basis: str

    def report(self, *, preview: bool) -> Report:
        move, stop, start, be = ("would move", "would stop", "would start", "would be")
        if not preview:
            move, stop, start, be = ("moved", "stopped", "started", "now")
        summary = f"{len(self.moves):,} of {counted(self.players, 'player')} {move}."
        notes = [f"{self.rated:,} of {counted(self.matches, 'match', 'matches')} {be} rated."]
        if difference := self.rated - self.rated_before:
            change = start if difference > 0 else stop
            notes.append(f"{counted(abs(difference), 'match', 'matches')} {change} being rated.")
        if self.behind:
            notes.append("Some stored changes were still waiting to be rated, and are among these.")
        if self.seeded:
            notes.append(f"{counted(self.seeded, 'account')} {be} seeded.")
        return Report(summary, notes, {"movers": self.moves[:MOVERS_SHOWN]}, self.basis)


def compare_with_live(history: FullReplay, basis: str = "") -> Comparison:
    live, engine = Generation.live(), history.engine
    before = dict(PlayerRating.objects.filter(generation=live).values_list("player", "rating"))
    people = list(Player.objects.filter(merged_into=None).values_list("pk", flat=True))
    return Comparison(
        matches=history.matches,
        rated=history.rated,
        rated_before=sum(matches for _, _, unrated, matches in tallies(live) if not unrated),
        players=len(people),
        behind=live.stale_marks.exists(),
        seeded=sum(bool(engine.origin(player).signals) for player in people) if history.cutover else 0,
        moves=biggest_first(before, {player: engine.standing(player).rating for player in people}),
        basis=basis,
    )


def biggest_first(before: Mapping[int, float], after: Mapping[int, float]) -> list[Move]:
    moves = (Move(player, before[player], rating) for player, rating in after.items() if player in before)
    visible = (move for move in moves if abs(move.after - move.before) >= SMALLEST_MOVE)
    return sorted(visible, key=lambda move: (-round(abs(move.after - move.before), 6), move.player))


def named_moves(stored: Sequence[Sequence[Any]]) -> list[tuple[Player, float, float, float]]:
    """A report's movers, as player, before, after and change."""
    players = Player.with_hidden.in_bulk([key for key, _, _ in stored])
    return [(players[key], before, after, after - before) for key, before, after in stored if key in players]
