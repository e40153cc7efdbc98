"""Compiled batches against one plain match at a time, which the worked example and two papers pin down."""

import struct
from datetime import timedelta
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from more_itertools import chunked

from ratings.core.adjustments import Adjustment, Adjustments
from ratings.core.batches import Batch
from ratings.core.eligibility import why_unrated
from ratings.core.engine import Engine
from ratings.core.knock_on import reached
from ratings.core.ledger import LINE, changes_in, rewound
from ratings.core.records import Appearance, LevelReport, MatchRecord, Mode
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL
from tests.support.history import T0

HOUR = timedelta(hours=1)
randoms = st.integers().map(Random)


def unruly_history(random, matches=60):
    """With every reason not to rate a match, unknown stats, leavers, parties and ties in time."""

    def human(player):
        stats = [
            None if random.random() < 0.03 else random.choice([0, random.randrange(30)]) for _ in range(3)
        ]
        team, party = (
            None if random.random() < 0.01 else random.choice([1, 2]),
            random.choice([None, None, 1, 2]),
        )
        return Appearance(player, team, party, *stats, random.random() * 1e4, random.random() < 0.1)

    times = sorted(T0 + random.randrange(40) ** 2 * HOUR for _ in range(matches))
    return [
        MatchRecord(
            key,
            str(key),
            at,
            random.choice([*Mode, *[Mode.DOMINION, Mode.TEAM_CLASH] * 10]),
            random.choice([None, 0, 1, 1, 1, 2, 2, 2]),
            tuple(map(human, random.sample(range(1, 15), random.randrange(11)))),
            *(random.random() < chance for chance in (0.1, 0.9, 0.05)),
        )
        for key, at in enumerate(times)
    ]


def ends_in(engine):
    return {player: engine.ends_of(player) for player in engine.first_rated_at}


@pytest.mark.parametrize(
    "rules",
    [
        PUBLISHED._replace(start_rd=190),
        PUBLISHED._replace(team_expectation=True, leavers_lose=True),
        TEAM_SKILL,
        QUEUE_SKILL,
    ],
)
@settings(max_examples=8)
@given(randoms, st.booleans())
def test_compiled_and_in_batches_it_gives_the_same_bits(rules, random, seeded):
    history = unruly_history(random)
    cutover = history[10].played_at if seeded else None
    levels = {player: [LevelReport(T0, 2, 2), LevelReport(T0 + 300 * HOUR, 25, 9)] for player in range(8)}
    origins = Origins(PUBLISHED, levels, cutover, [m for m in history if cutover and m.played_at < cutover])
    by_hand = Adjustments(Adjustment(random.randrange(1, 4), m.played_at, 17.3) for m in history[::9])

    plain = Engine(rules, origins, cutover, by_hand)
    compiled = Engine(rules, origins, cutover, by_hand, compiled=True)
    for matches in chunked(history, 23):
        one_by_one = [plain.play(Batch.of([match])) for match in matches]
        got = compiled.play(Batch.of(matches))
        reasons = [why_unrated(match, plain.model.rated_from(cutover)) for match in matches]
        assert got.unrated.tolist() == [reason or "" for reason in reasons]
        np.testing.assert_array_equal(got.forecasts, np.concatenate([due.forecasts for due in one_by_one]))
        due_terms = np.concatenate([due.terms for due in one_by_one])
        np.testing.assert_array_equal(got.terms.view(float), due_terms.view(float))
    assert ends_in(plain)
    assert (ends_in(compiled), compiled.first_rated_at) == (ends_in(plain), plain.first_rated_at)


@settings(max_examples=10)
@given(randoms)
def test_records_come_back_out_of_a_batch(random):
    history = unruly_history(random)
    assert list(Batch.of(history).records()) == history


@settings(max_examples=20)
@given(randoms, st.integers(0, 58))
def test_rewinding_gives_the_ledger_as_it_was(random, cut):
    history, engine = unruly_history(random), Engine(PUBLISHED, Origins(PUBLISHED, {}))
    for match in history[:cut]:
        engine.play(Batch.of([match]))
    then = ends_in(engine)
    later = [engine.play(Batch.of(part)).lines(PUBLISHED) for part in chunked(history[cut:], 9)]
    assert rewound(ends_in(engine), random.sample(later, len(later))) == then


def test_a_stored_line_keeps_its_layout():
    (change,) = changes_in(np.frombuffer(struct.pack("<21d", *range(21)), LINE))
    names = (
        "player number rating_before rd_before opponent_rating opponent_rd score expected for_result "
        "impact owed bonus weight rating_after rd_after volatility_after catch_up"
    )
    assert [getattr(change, name) for name in names.split()] == list(range(17))
    assert LINE.names[17:] == ("previous_rating", "previous_rd", "previous_volatility", "previous_at")


def test_a_change_reaches_only_those_who_meet_it_afterwards():
    rosters = [(1, "ab"), (2, "bc"), (3, "de"), (4, "cf"), (5, "ae"), (6, "fg")]
    assert reached(rosters, {2}, []) == ([2, 4, 6], set("bcfg"))
