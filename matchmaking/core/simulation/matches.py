"""When simulated players meet, and on which sides. The real rating and balancer pick those."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

from matchmaking.core.decisions import Decision, decide
from matchmaking.core.parties import Member, Party, Split, side_for_late_joiners
from matchmaking.core.rules import PUBLISHED_BALANCE
from matchmaking.core.simulation.community import SimulatedPlayer
from matchmaking.core.simulation.scoreboards import Pitch, Scoreboards
from ratings.core.batches import Batch
from ratings.core.days import start_of
from ratings.core.engine import Engine
from ratings.core.records import SIDES, TEAM_MODES, LevelReport, Mode
from ratings.core.reports import MatchReport
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins

MODES = {
    Mode.DOMINION: 32,
    Mode.TEAM_DEATHMATCH: 28,
    Mode.TEAM_CLASH: 20,
    Mode.BATTLE_ROYALE: 11,
    Mode.FREE_FOR_ALL: 4,
    Mode.CUSTOM: 5,
}
LOBBY_SIZES = {2: 20, 3: 15, 4: 17, 5: 7, 6: 16, 7: 4, 8: 12, 10: 9}
EVENING_STARTS, EVENING_LASTS = timedelta(hours=17), timedelta(hours=6)
LONGEST_MATCH = timedelta(minutes=14)
QUEUES_WITH_PARTNER = 0.5

Group = list[SimulatedPlayer]


class SimulatedMatch(NamedTuple):
    formed_at: datetime
    parties: list[Group]
    decision: Decision | None
    late_joiner: tuple[SimulatedPlayer, int] | None
    report: MatchReport


class Simulation:
    def __init__(
        self,
        players: Sequence[SimulatedPlayer],
        first_day: date,
        days: int,
        seed: int,
        pitch: Pitch | None = None,
        first_weekday: int | None = None,
    ) -> None:
        self._first_weekday = first_day.weekday() if first_weekday is None else first_weekday
        self._players, self._first_day, self._days = players, first_day, days
        self._by_id = {player.player_id: player for player in players}
        self._appetites = list(accumulate(player.appetite for player in players))
        self._random = Random(seed)
        self._scoreboards = Scoreboards(self._random, pitch or Pitch(), seed)
        levels = {p.key: [LevelReport(start_of(first_day), p.mage_rank, p.class_mastery)] for p in players}
        self._engine = Engine(PUBLISHED, Origins(PUBLISHED, levels))

    def run(self, matches: int) -> Iterator[SimulatedMatch]:
        for number, (formed_at, played_at) in enumerate(self._timetable(matches), 1):
            match = self._play(f"sim-m{number:07}", formed_at, played_at)
            record = match.report.as_record(lambda player_id: self._by_id[player_id].key)
            self._engine.play(Batch.of([record]), with_lines=False)
            yield match

    def _timetable(self, matches: int) -> Iterator[tuple[datetime, datetime]]:
        """Matches are in the evening, more of them at weekends, and do not overlap."""
        days = [self._first_day + timedelta(days=offset) for offset in range(self._days)]
        crowds = [1.8 if (self._first_weekday + offset) % 7 >= 4 else 1.0 for offset in range(self._days)]
        for day, count in sorted(Counter(self._random.choices(days, crowds, k=matches)).items()):
            slot = EVENING_LASTS / count
            for position in range(count):
                formed_at = start_of(day) + EVENING_STARTS + slot * (position + self._random.random() / 4)
                played_at = formed_at + min(LONGEST_MATCH, slot / 2)
                yield formed_at.replace(microsecond=0), played_at.replace(microsecond=0)

    def _play(self, match_id: str, formed_at: datetime, played_at: datetime) -> SimulatedMatch:
        random = self._random
        moment = (formed_at - start_of(self._first_day)) / timedelta(days=self._days)
        mode = random.choices(list(MODES), list(MODES.values()))[0]
        size = random.choices(list(LOBBY_SIZES), list(LOBBY_SIZES.values()))[0]
        parties = self._gather(min(size, len(self._players)), moment)
        present = [player for party in parties for player in party]

        decision, late_joiner, details = None, None, dict[str, Any]()
        if mode in TEAM_MODES:
            rated = [self._rated(party, formed_at) for party in parties]
            decision = decide(rated, match_id, PUBLISHED, PUBLISHED_BALANCE)
            teams = {player: decision.chosen.team_of(player.key) for player in present}
            if late_joiner := self._late_joiner(teams, formed_at, moment):
                teams[late_joiner[0]] = late_joiner[1]
            lines, details = self._scoreboards.of_teams(teams, late_joiner[0] if late_joiner else None)
        elif mode == Mode.CUSTOM:
            teams = {player: 1 + index % 2 for index, player in enumerate(present)}
            lines, details = self._scoreboards.of_teams(teams, None)
        else:
            lines = self._scoreboards.of_placements(present, bots=4 if mode == Mode.BATTLE_ROYALE else 0)

        party_of = {
            p.player_id: f"p{n}" for n, party in enumerate(parties, 1) if len(party) > 1 for p in party
        }
        named = []
        for line in lines:
            if not line.is_bot:
                player, party_id = self._by_id[line.player_id], party_of.get(line.player_id)
                line = line._replace(
                    player_name=player.name_at(moment), party_id=party_id, player_class=player.player_class
                )
            named.append(line)
        report = MatchReport(match_id, played_at, mode, tuple(named), **details)
        return SimulatedMatch(formed_at, parties, decision, late_joiner, report)

    def _gather(self, size: int, moment: float) -> list[Group]:
        parties: list[Group] = []
        present: Group = []
        while len(present) < size:
            party = [self._someone(moment, present)]
            if self._random.random() < 0.35:
                room = size - max(len(present), 1) - 1  # one party never fills a lobby
                party += [f for f in party[0].friends if f.is_around(moment) and f not in present][:room]
            parties.append(party)
            present += party
            # Traders queue apart at the same moment, and hope that the balancer puts them on opposite sides.
            if party[0].pact and self._random.random() <= QUEUES_WITH_PARTNER:
                partner = party[0].pact.partner_of(party[0])
                if partner.is_around(moment) and partner not in present and len(present) < size:
                    parties.append([partner])
                    present.append(partner)
        return parties

    def _someone(self, moment: float, present: Group) -> SimulatedPlayer:
        for _ in range(50):
            (player,) = self._random.choices(self._players, cum_weights=self._appetites)
            if player.is_around(moment) and player not in present:
                return player
        return self._random.choice([player for player in self._players if player not in present])

    def _rated(self, group: Group, moment: datetime) -> Party:
        standings = {player.key: self._engine.standing(player.key) for player in group}
        return tuple(
            Member(key, s.rating, self._engine.model.rd_at(s, moment)) for key, s in standings.items()
        )

    def _late_joiner(
        self, teams: dict[SimulatedPlayer, int], formed_at: datetime, moment: float
    ) -> tuple[SimulatedPlayer, int] | None:
        if len(teams) == len(self._players) or self._random.random() > (0.3 if len(teams) % 2 else 0.06):
            return None
        sides = ([player for player in teams if teams[player] == team] for team in SIDES)
        split = Split(*((self._rated(side, formed_at),) for side in sides))
        return self._someone(moment, list(teams)), side_for_late_joiners(split)
