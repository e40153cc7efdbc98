"""What the evidence about a disputed match comes to, for staff and for the player who asked."""

from typing import NamedTuple

from matchmaking.core.makers import Maker
from matchmaking.core.warnings import Concern

UPSET = 0.35
CANCELLED = "We have cancelled it, so it does not count for anyone."
_MADE_BY_OTHERS = {
    Maker.TIER_DRAFT: "These teams came from a draft by tier, which is partly random.",
    Maker.STAFF: "Staff set these teams by hand.",
    Maker.ELSEWHERE: "The game's own matchmaker picked these teams.",
}


class Evidence(NamedTuple):
    voided: bool = False
    rated: bool = True
    maker: Maker = Maker.BALANCER
    # A queue wave weighs things that `rank` knows nothing of.
    from_wave: bool = False
    kept_shapes_mirrored: bool = False
    handicapped: bool = False
    concerns: frozenset[Concern] = frozenset()
    late_joiners: int = 0
    no_shows: int = 0
    legal_splits: int = 0
    # Of the sides as played; 0 if the lobby is too large to tell.
    rank: int = 0
    players: int = 0
    # `None` for a draw.
    winners_chance: float | None = None
    # A late result or a correction has yet to be replayed.
    waiting: bool = False
    # Someone left the lobby, or was replaced, after its last split.
    changed: bool = False
    # The balancing options, or the reroll, that ruled out the closest split.
    preferences: frozenset[str] = frozenset()
    is_rout: bool = False
    # The split was chosen by win chance, or with credits, and not by mean ratings alone.
    by_chance: bool = False
    with_credits: bool = False
    # The split made up for a missing player.
    allowed_for_short_side: bool = False
    # The teams would have been closer on each other's sides.
    wrong_way_round: bool = False

    @property
    def best_split(self) -> str:
        if self.by_chance:
            return "the split with the most even chance"
        return "the closest split with credits" if self.with_credits else "the closest split"


class Verdict(NamedTuple):
    """The reply is for the player, so it holds no figure and says nothing of anyone's rating."""

    finding: str
    reply: str


def verdict(evidence: Evidence) -> Verdict:
    return Verdict(*_main_point(evidence))


def _main_point(e: Evidence) -> tuple[str, str]:
    if e.voided:
        return (
            "The match is void, and counts for nobody.",
            CANCELLED,
        )
    if e.waiting:
        return (
            "The match is waiting for a replay, so there is nothing to judge yet. Look again shortly.",
            "Its result is still being processed, and we will come back to you.",
        )
    if not e.rated:
        return "The match is not rated, so it moved nobody.", "It did not count towards anyone's matchmaking."
    if Concern.NOT_AS_PROPOSED in e.concerns:
        return (
            f"The teams that played were not the ones that {e.maker.label.lower()} proposed.",
            "The teams that played were not the ones our matchmaker picked. Sorry about that.",
        )
    if Concern.LEAVER in e.concerns:
        return (
            "Someone left, which no split could have allowed for.",
            "A player left before the end, which no choice of teams could have allowed for.",
        )
    if e.maker in _MADE_BY_OTHERS and e.players > 2:
        return _about_sides_made_by_others(e)
    if e.late_joiners:
        return (
            "Someone joined after the split, and late joiners are not balanced.",
            "Someone joined after the teams were picked, and teams are not redrawn for late arrivals.",
        )
    if e.changed and e.rank != 1:
        return (
            "The lobby's players changed after its split, and it was not split again.",
            "The players changed after the teams were picked, which left them less even.",
        )
    if e.no_shows:
        return (
            "Some of the lobby never played, so the sides were not the ones that were balanced.",
            "Some players dropped out after the teams were picked, which left them less even.",
        )
    if e.legal_splits == 1:
        if e.players == 2:
            return (
                "With two players there was nothing to choose.",
                "With only two players, no other teams were possible.",
            )
        return (
            "Only one split kept the parties together.",
            "We never break up a party, and these were the only teams that kept everyone with their friends.",
        )
    if e.maker == Maker.UNKNOWN and e.rank != 1:
        return (
            "These sides did not come from the balancer, which would have chosen others.",
            "We have no record of our matchmaker picking these teams, so they may have been uneven.",
        )
    if Concern.UNEVEN in e.concerns and not e.allowed_for_short_side:
        return (
            "The lobby could not be split into equal numbers, and the rules did not make up for that.",
            "Equal numbers were not possible, and we did not make up for the missing player, so the smaller "
            "team may well have had the harder game.",
        )
    if e.rank == 1 and e.wrong_way_round:
        return (
            "These were the best teams, but the stronger one also had the better side.",
            "The teams would have been more even on each other's sides.",
        )
    if e.rank > 1 and "reroll" in e.preferences:
        return (
            "The lobby was rerolled, so it played the best split that it had not had yet.",
            "The lobby asked for other teams, and got the next most even ones.",
        )
    if e.rank > 1 and e.preferences:
        return (
            "A balancing option ruled out a closer split: "
            f"{', '.join(sorted(e.preferences)).replace('_', ' ')}.",
            "The teams were as even as our rules for mixing players allowed.",
        )
    if e.rank > 1 and e.from_wave:
        return _about_a_wave(e)
    if e.rank > 1:
        return (
            f"This was {e.best_split} by the ratings and rules at the time, which have since been revised.",
            "The teams were as even as we could make them with what we knew at the time.",
        )
    return _about_the_best_split(e)


def _about_sides_made_by_others(e: Evidence) -> tuple[str, str]:
    """Nothing is said of how the other maker works, since that is not known."""
    finding, reply = f"{e.maker.label} made these sides", _MADE_BY_OTHERS[e.maker]
    if e.late_joiners:
        finding, reply = f"{finding}, someone joined late", f"{reply} Someone also joined after that."
    if e.rank == 1:
        return (
            f"{finding}, and they were {e.best_split} too.",
            f"{reply} We have checked them, and they were as even as these players and parties allow.",
        )
    if e.rank == 0:
        return f"{finding}. The lobby is too large to say how good they were.", reply
    return (
        f"{finding}. The balancer would have chosen others.",
        f"{reply} We have checked them, and more even teams were possible.",
    )


def _about_a_wave(e: Evidence) -> tuple[str, str]:
    finding = "A queue wave chose the closest rating sums at the time"
    reply = "The teams were as even as we could make them with what we knew at the time"
    if e.kept_shapes_mirrored:
        finding += ", among the splits that mirror the parties"
        reply += ", while setting each party against one of its own size"
    if e.handicapped:
        finding += ", after a handicap for low levels"
    return f"{finding}. Other splits rank higher on the ledger's ratings alone.", f"{reply}."


def _about_the_best_split(e: Evidence) -> tuple[str, str]:
    best = "These were the most even teams possible with the players and parties in the lobby"
    if Concern.UNEVEN in e.concerns:
        return (
            "The lobby could not be split into equal numbers, and the split allowed for that.",
            f"Equal numbers were not possible. {best}, allowing for the missing player.",
        )
    if Concern.PARTY_SHAPES in e.concerns:
        return (
            f"This was {e.best_split}, but the parties could not be mirrored.",
            f"{best}. Friends who queue together stay together, and can be hard to play against.",
        )
    if e.is_rout:
        made = "we could make them with what we knew" if e.maker == Maker.BALANCER else "they could be"
        return (
            f"This was {e.best_split}, and yet the game was one-sided.",
            f"The teams were as even as {made}, but you are right that the game was one-sided.",
        )
    if e.winners_chance is not None and e.winners_chance < UPSET:
        return (
            f"This was {e.best_split}, and the result was an upset.",
            f"{best}. Any match can go either way.",
        )
    return (
        f"This was {e.best_split}, and the result was unremarkable.",
        f"{best}. Any match can go either way.",
    )


def how_unusual(winners_chance: float | None) -> str:
    if winners_chance is None:
        return "It was a draw."
    if winners_chance >= 0.5:
        return f"The winners had a {winners_chance:.0%} chance, so this was the likelier result."
    one_in = round(1 / max(winners_chance, 1e-4))
    return f"The winners had a {winners_chance:.0%} chance: about 1 in {one_in:,} such matches ends this way."
