from ratings.core import fitting
from ratings.core.batches import batches_of
from ratings.core.catalogue import model_of
from ratings.core.records import Appearance, MatchRecord, Standing
from ratings.core.team_skill.rules import PARAMETERS
from tests.support.history import T0


def standing(rating=1000.0, rd=200.0):
    return Standing(rating, rd, 0.06)


BOUNDS = {name: (p.low, p.high) for name, p in PARAMETERS.items() if p.low is not None}


def match(side_1, side_2, winner=1, **facts):
    """A side holds player keys, or `Appearance`s for those who need more."""
    humans = tuple(
        (player if isinstance(player, Appearance) else Appearance(player))._replace(team=team)
        for team, side in enumerate((side_1, side_2), 1)
        for player in side
    )
    return MatchRecord(1, "m", T0, "dominion", winner, humans)._replace(**facts)


def starting_standing(rules):
    return model_of(rules).start(rules.centre)


def predict(matches, rules, levels=None):
    return fitting.History(batches_of(matches), levels).predictions(rules)


def fit(matches, rules, levels=None, progress=None):
    return fitting.fit(fitting.History(batches_of(matches), levels), rules, progress)


def key_of(simulated_id):
    return int(simulated_id.removeprefix("sim-"))
