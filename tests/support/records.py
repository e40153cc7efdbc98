from ratings.core.records import Appearance, MatchRecord, Standing
from tests.support.history import T0


def standing(rating=1000.0, rd=200.0):
    return Standing(rating, rd, 0.06)


def match(side_1, side_2, winner=1, **facts):
    """A side holds player keys, or `Appearance`s for those who need more."""
    humans = tuple(
        (player if isinstance(player, Appearance) else Appearance(player))._replace(team=team)
        for team, side in enumerate((side_1, side_2), 1)
        for player in side
    )
    return MatchRecord(1, "m", T0, "dominion", winner, humans)._replace(**facts)
