"""Simulated kill feeds, in which each player dies as often as their scoreboard says."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random

from ratings.core.records import TEAM_MODES
from ratings.core.reports import MatchReport
from ratings.kills.feeds import FeedNews, Game, NewKill
from ratings.matches.storing import stored_matches
from ratings.players.identities import known_keys

MATCHES_WITH_KILLS = 150
WEAPONS = ("Fireball", "Flamewall", "Ice Lance", "Shockwave", "Toxic Spray", "Wind Shear")
FRIENDLY_FIRE = 0.02


def add_kills(reports: Sequence[MatchReport], seed: int) -> None:
    random = Random(seed)
    recent = [report for report in reports if report.mode in TEAM_MODES][-MATCHES_WITH_KILLS:]
    matches = stored_matches(report.match_id for report in recent)
    keys = known_keys({line.player_id for report in recent for line in report.humans})

    kills = []
    for report in recent:
        match = matches[report.match_id]
        game = Game(match.pk, match.played_at, match.fingerprint)
        for victim in report.humans:
            odds = [
                FRIENDLY_FIRE if line.team == victim.team else 1 + (line.exiles or 0)
                for line in report.humans
            ]
            for killer in random.choices(report.humans, odds, k=victim.times_exiled or 0):
                at = report.played_at - timedelta(seconds=random.randrange(600))
                duel = keys[killer.player_id], keys[victim.player_id]
                kills.append(NewKill(game, at, *duel, False, random.choice(WEAPONS), None))
    FeedNews(kills).store()
