import tracemalloc
from datetime import UTC, date, datetime
from fractions import Fraction
from itertools import count, product
from math import comb, log10, nan, prod
from random import Random

import pytest
from pytest import approx

from matchmaking.core.leads import LeadKind, leads_in
from matchmaking.core.leads.chance import Tally, at_least, both
from matchmaking.core.leads.findings import shortlist
from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import Simulation
from matchmaking.core.simulation.offenders import plant_offenders
from ratings.core.batches import batches_of
from ratings.core.engine import Engine
from ratings.core.records import Appearance, Forecast, MatchRecord, Mode
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins
from tests.support.records import as_if_rated

AT = datetime(2026, 3, 1, tzinfo=UTC)
CROWD = range(100, 140)


class History:
    """Duels with whatever forecast and impacts a test needs, after 800 among an honest crowd."""

    def __init__(self, stats=False):
        self.games, self._forecasts, self._line_numbers, self._impacts = [], [], [], []
        self._numbers, self._stats, self._random = {}, stats, Random(1)
        self._talent = {player: self._random.gauss(1, 0.15) for player in CROWD}
        for _ in range(800):
            self.duel(*self._random.sample(CROWD, 2))

    def duel(self, winner, loser, chance=0.5, impacts=None, left=(), draw=False):
        humans = tuple(Appearance(p, team, left=p in left) for team, p in enumerate((winner, loser), 1))
        for player in (winner, loser):
            self._numbers[player] = self._numbers.get(player, 0) + 1
            usual = self._talent.get(player, 1) * self._random.uniform(0.85, 1.15)
            self._line_numbers.append(self._numbers[player])
            self._impacts.append((impacts or {}).get(player, usual) if self._stats else nan)
        match = MatchRecord(len(self.games), "", AT, Mode.DOMINION, 0 if draw else 1, humans)
        self.games.append(match)
        self._forecasts.append(Forecast(1000, 1000, chance))
        return match.key

    def play(self, player, results, impact=None, **options):
        """One duel for each W or L, against members of the crowd."""
        impacts = {} if impact is None else {player: impact}
        rivals = self._random.sample(CROWD, len(results))
        return [
            self.duel(*((player, rival) if result == "W" else (rival, player)), impacts=impacts, **options)
            for result, rival in zip(results, rivals, strict=True)
        ]

    def rated(self):
        return as_if_rated(self.games, self._forecasts, number=self._line_numbers, impact=self._impacts)

    def leads(self, kind=None):
        """About the test's own players. The crowd's results are random, so it may hold a false lead."""
        leads = leads_in([self.rated()])
        return [lead for lead in leads if kind in (None, lead.kind) and lead.players[0] not in CROWD]


def exact_tail(hits, trials, chance):
    return sum(comb(trials, k) * chance**k * (1 - chance) ** (trials - k) for k in range(hits, trials + 1))


@pytest.mark.parametrize(("hits", "trials"), [(0, 5), (1, 1), (4, 30), (30, 30), (250, 1200)])
def test_the_binomial_tail_matches_exact_fractions(hits, trials):
    assert at_least(hits, trials, 1 / 7) == approx(
        float(exact_tail(hits, trials, Fraction(1, 7))), abs=0, rel=1e-9
    )


@pytest.mark.parametrize("hits", range(9))
def test_a_tally_never_overstates_a_surprise(hits):
    chances = [0.1, 0.2, 0.35, 0.5, 0.5, 0.6, 0.8, 0.9]
    tally = Tally(hits, len(chances), sum(chances))
    exact = sum(
        prod(chance if hit else 1 - chance for hit, chance in zip(results, chances, strict=True))
        for results in product([False, True], repeat=len(chances))
        if sum(results) >= hits
    )
    assert tally.p_value >= exact - 1e-12


def test_two_p_values_combine_as_random_draws_do():
    random = Random(1)
    as_small = sum(random.random() * random.random() <= 0.1 * 0.3 for _ in range(50_000))
    assert both(0.1, 0.3) == approx(as_small / 50_000, abs=0.005)


def test_the_bar_rises_with_the_number_tested():
    # The bars for four are 0.05, 0.1, 0.15 and 0.2. Passing the second carries the first with it.
    few = {"a": 0.06, "b": 0.09, "c": 0.16, "d": 0.9}
    assert shortlist(few).keys() == {"a", "b"}
    assert shortlist(few | dict.fromkeys(range(20), 0.9)) == {}


@pytest.mark.parametrize("stats", [False, True])
def test_an_honest_crowd_has_no_leads(stats):
    assert leads_in([History(stats).rated()]) == []


def test_an_empty_history_has_no_leads():
    assert leads_in([]) == []


@pytest.mark.parametrize(
    ("results", "impact", "listed"),
    [
        ("WWWL" * 5, 1.7, True),
        ("WWWL" * 5, 1.1, False),
        ("WL" * 10, 1.7, False),
        ("W" * 7, 1.7, False),
        ("WL" * 10 + "W" * 15, 1.7, False),
    ],
)
def test_a_smurf_needs_both_wins_and_impact_in_their_first_matches(results, impact, listed):
    history = History(stats=True)
    history.play(1, results, impact)
    assert [lead.players for lead in history.leads(LeadKind.SMURF)] == [(1,)] * listed


def test_without_stats_a_smurf_is_judged_on_wins():
    history = History()
    keys = history.play(1, "W" * 12)
    (lead,) = history.leads()
    assert (lead.kind, lead.players, lead.sample, lead.matches) == ("smurf", (1,), 12, tuple(keys[2:]))
    assert lead.evidence.startswith("Won 12 of their first 12 rated matches, where the win chances gave 6.0.")


@pytest.mark.parametrize(
    ("winners", "figures", "fair_tosses"),
    [
        ([2] * 16, "won 16 of their 16", 16),
        ([1] * 16, "won 16 of their 16", 16),
        ([1, 2] * 8, "15 of their 15", 15),
    ],
)
def test_scripted_results_between_regular_opponents(winners, figures, fair_tosses):
    history = History()
    for winner in winners:
        history.duel(winner, 3 - winner)
    (lead,) = history.leads(LeadKind.WIN_TRADING)
    assert (lead.players, lead.sample) == ((1, 2), 16)
    assert figures in lead.evidence
    # The only regular pair, tried against three scripts.
    assert lead.strength == approx(-log10(3 / 2**fair_tosses))


@pytest.mark.parametrize("options", [{"chance": 0.9}, {"draw": True}])
def test_forecast_wins_and_draws_are_not_trading(options):
    history = History()
    for _ in range(16):
        history.duel(1, 2, **options)
    assert history.leads(LeadKind.WIN_TRADING) == []


def test_beating_everybody_is_not_trading():
    history = History()
    for _ in range(10):
        history.duel(1, 2)
    assert history.leads(LeadKind.WIN_TRADING)
    history.play(1, "W" * 40)
    history.play(1, "W" * 40)
    assert history.leads(LeadKind.WIN_TRADING) == []


def test_throwing_is_measured_against_a_players_own_form():
    history, thrown = History(stats=True), []
    for _ in range(6):
        history.play(1, "WLWLW", 1.0)
        thrown += history.play(1, "L", 0.4)
        history.play(2, "WLLWLL", 0.4)
    (lead,) = history.leads(LeadKind.THROWING)
    assert (lead.players, lead.matches) == ((1,), tuple(thrown))
    assert "In 6 of 16 losses" in lead.evidence  # the first five matches only set their form


@pytest.mark.parametrize(("rivals_chance", "listed"), [(0.5, True), (0.85, False)])
def test_a_losing_run_counts_only_against_the_forecast(rivals_chance, listed):
    history = History()
    history.play(1, "WLW")
    history.play(1, "L" * 25, chance=rivals_chance)
    history.play(1, "WWW")
    evidence = ["Lost 25 of 25 matches in one stretch, where the win chances gave 12.5 losses."]
    assert [lead.evidence for lead in history.leads(LeadKind.THROWING)] == evidence * listed


def test_leaving_is_tested_against_twice_the_rate_of_the_others():
    history = History()
    left = history.play(1, "LWLWL", left=[1])
    history.play(1, "WL" * 10)
    history.play(2, "LW", left=[2])
    history.play(2, "WL" * 10)
    (lead,) = history.leads(LeadKind.LEAVING)
    assert (lead.players, lead.sample, lead.matches) == ((1,), 25, tuple(left))
    others = Fraction(2 + 1, 2 * len(history.games) - 25 + 2)
    assert lead.strength == approx(-log10((len(CROWD) + 2) * exact_tail(5, 25, 2 * others)))


def test_a_pair_is_remembered_however_many_others_they_meet_in_between():
    history, strangers = History(), count(1000)
    for _ in range(10):
        history.duel(1, 2)
        for _ in range(35):
            history.duel(1, next(strangers))
            history.duel(next(strangers), 1)
    assert [(lead.players, lead.sample) for lead in history.leads(LeadKind.WIN_TRADING)] == [((1, 2), 10)]


def test_memory_follows_the_players_in_a_match_and_not_its_pairs():
    def peak_memory(side):
        random, games = Random(1), []
        for key in range(60):
            humans = tuple(
                Appearance(p, 1 + n % 2) for n, p in enumerate(random.sample(range(300), 2 * side))
            )
            games.append(MatchRecord(key, "", AT, Mode.DOMINION, 1, humans))
        tracemalloc.start()
        leads_in([as_if_rated(games, [Forecast(1000, 1000, 0.5)] * len(games))])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_memory(side=16) < 4 * peak_memory(side=4)


def test_the_demo_community_shows_planted_offenders_and_few_others():
    community = make_community(140, 7)
    planted = plant_offenders(community, 7)
    for player in community:
        player.key = 1000 - player.key  # as the demo does, with the keys that the database gave
    keys = {player.player_id: player.key for player in community}
    engine = Engine(PUBLISHED, Origins(PUBLISHED, {}))
    played = Simulation(community, date(2025, 1, 1), 210, 7).run(1100)
    records = (match.report.as_record(keys.__getitem__) for match in played)
    leads = leads_in(map(engine.play, batches_of(records)))

    right = [lead for lead in leads if set(lead.players) <= {p.key for p in planted[lead.kind]}]
    offenders = {player.key for players in planted.values() for player in players}
    assert len({lead.kind for lead in right}) >= 3
    assert len({key for lead in leads for key in lead.players} - offenders) <= 3
    assert [lead.strength for lead in leads] == sorted((lead.strength for lead in leads), reverse=True)
