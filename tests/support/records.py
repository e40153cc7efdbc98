import numpy as np

from ratings.core import fitting
from ratings.core.batches import Batch, RatedBatch, batches_of
from ratings.core.catalogue import model_of
from ratings.core.engine import Engine
from ratings.core.ledger import LINE, changes_in
from ratings.core.records import Appearance, Forecast, MatchRecord, Standing
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins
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


def play(game, standings, rules):
    """Has the engine rate one match, from these standings by player."""
    pool = model_of(rules).pool_for(game.mode)
    before = {player: {pool: standing} for player, standing in standings.items()}
    return Engine(rules, Origins(PUBLISHED, {}), resume_from=before).play(Batch.of([game]))


def rate_match(game, standings, rules):
    """Gives the forecast, and each human's ledger line."""
    rated = play(game, standings, rules)
    assert rated.is_rated.all()
    return Forecast(*rated.forecasts[0].tolist()), changes_in(rated.terms)


def as_if_rated(games, forecasts, **terms):
    """Gives these games whatever forecasts and ledger terms a test needs. Other terms are 0."""
    batch = Batch.of(games)
    lines = np.zeros(len(batch.seats), LINE)
    for name, values in terms.items():
        lines[name] = values
    return RatedBatch(batch, np.full(len(games), ""), np.array(forecasts, float), lines)


def predict(matches, rules, levels=None):
    return fitting.History(batches_of(matches), levels).predictions(rules)


def fit(matches, rules, levels=None, progress=None):
    return fitting.fit(fitting.History(batches_of(matches), levels), rules, progress)


def key_of(simulated_id):
    return int(simulated_id.removeprefix("sim-"))
