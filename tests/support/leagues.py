"""Simulated leagues with planted advantages, as files and as figures."""

from elefrac_admin.jobs.reporting import unobserved
from elefrac_admin.tablefile.writing import csv_lines
from matchmaking.core.advantages import games_in, measure
from matchmaking.core.simulation.leagues import League
from matchmaking.health.analysis import analyse
from ratings.core.batches import batches_of
from ratings.core.fitting import History
from ratings.core.rules import PUBLISHED
from ratings.models import RuleSet
from tests.support.history import import_matches
from tests.support.lab import switch_to

# One small group plays a game whose second side is the better, and about half of its games are uneven.
IN_HOUSE = League(
    missing_player=130,
    sides={"team_deathmatch": -175},
    players=28,
    lobby_sizes=(6, 7, 7, 8, 8, 9, 9, 10),
    party_share=0,
    late_share=0,
    leaver_share=0,
)
WITH_EVERYTHING = League(150, 60, {"dominion": 120, "team_clash": -120}, -100, 100, players=14)
COLUMNS = ["match_id", "played_at", "mode", "player_id", "team", "result", "party_id", "left", "joined_late"]


def league_file(records):
    rows = (
        [
            *(
                match.match_id,
                match.played_at.isoformat(),
                str(match.mode),
                f"sim-{human.player}",
                human.team,
            ),
            *("win" if human.team == match.winner else "loss", human.party, human.left, human.joined_late),
        ]
        for match in records
        for human in match.humans
    )
    return "".join(csv_lines([COLUMNS, *rows]))


def import_league(league, matches, seed=1):
    records = list(league.play(matches, seed))
    import_matches(league_file(records))
    analyse(unobserved)
    return records


def advantages_in(records, rules=PUBLISHED):
    return measure(games_in(History(batches_of(records)).rated(rules), rules))


def go_live_with(**balancing):
    """Switches to the published rating, with these credits or other options."""
    name = f"Credited {RuleSet.objects.count()}"
    RuleSet.objects.create(name=name, balancing=balancing)
    switch_to(name)
