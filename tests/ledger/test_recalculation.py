from datetime import timedelta
from itertools import groupby

import pytest
from django.core.management import CommandError
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from elefrac_admin.db.locks import read_snapshot
from ratings.ledger import recalculation
from ratings.models import Generation, PlayerRating, RatingHistory
from tests.support import example
from tests.support.history import (
    HEADER,
    command,
    derived_state,
    game,
    import_matches,
    import_players,
    ratings,
)
from tests.support.sites import POSTGRESQL
from tests.support.threads import together

LEVELS = "player_id,mage_rank,class_mastery,levels_at\n"


@settings(max_examples=5 if POSTGRESQL else 10)
@given(seed=st.integers(0, 999), random=st.randoms(use_true_random=False), seeded=st.booleans())
def test_importing_in_any_order_equals_one_replay(db, seed, random, seeded):
    header, *rows = command("simulate", "--players", 8, "--matches", 24, "--seed", seed)[0].splitlines(
        keepends=True
    )
    matches = [list(lines) for _, lines in groupby(rows, lambda row: row.split(",")[0])]
    levels = [f"sim-000{n % 8 + 1},{random.randint(1, 40)},3,2025-{n + 1:02}-01\n" for n in range(12)]
    whole = [(import_players, LEVELS + "".join(levels)), (import_matches, header + "".join(rows))]

    random.shuffle(matches)
    random.shuffle(levels)
    pieces = [(import_players, LEVELS + "".join(levels[part::3])) for part in range(3)]
    for part in range(5):
        lines = [line for match in matches[part::5] for line in match]
        pieces.append((import_matches, header + "".join(random.sample(lines, len(lines)))))
    random.shuffle(pieces)
    cutover = [(lambda time: command("seed_accounts", "--before", time), "2025-05-01")] if seeded else []

    states = []
    for steps in ([*whole, *cutover, (command, "recalculate")], [*cutover, *pieces, pieces[0]]):
        with transaction.atomic():
            for load, content in steps:
                load(content)
            states.append(derived_state())
            transaction.set_rollback(True)
    assert states[0]["history"]
    assert states[1] == states[0]


def test_a_late_result_takes_its_place_in_history(db):
    import_matches(HEADER + game("2-loss", "c", "a"))
    import_matches(HEADER + game("1-win", "a", "b"))
    assert ratings()["a"] == approx(999.47, abs=0.005)


def test_reading_in_batches_loses_no_match_at_a_tie(db, monkeypatch):
    monkeypatch.setattr("ratings.ledger.facts.MATCHES_PER_BATCH", 2)
    monkeypatch.setattr("ratings.ledger.tail.MOST_MATCHES_IN_PLACE", 3)
    import_matches(HEADER + "".join(game(f"m{n}", "a", "b") for n in range(7)))
    assert PlayerRating.objects.get(player__external_id="a").matches == 7


def test_a_preview_names_the_movers_and_applying_repairs_them(example_history):
    PlayerRating.objects.filter(player__external_id="ash").update(rating=1500)

    movers, summary = command("recalculate", "--dry-run")
    assert "1 of 4 players would move" in summary
    assert movers.split() == ["1500.00", "->", "1031.93", "-468.07", "Ash", "(ash)"]
    assert PlayerRating.objects.get(player__external_id="ash").rating == 1500

    command("recalculate")
    assert PlayerRating.objects.get(player__external_id="ash").rating == approx(1031.9319, abs=1e-4)


@pytest.mark.parametrize("step", ["write_player_ratings", "store_snapshots", "make_live"])
def test_a_recalculation_that_fails_changes_nothing(example_history, monkeypatch, step):
    before = derived_state()
    with monkeypatch.context() as patch:
        patch.setattr(f"ratings.ledger.recalculation.{step}", lambda *_: 1 / 0)
        with pytest.raises(CommandError, match="division by zero"):
            command("seed_accounts", "--before", example.CUTOVER)
    assert derived_state() == before

    command("recalculate")
    assert (derived_state(), Generation.objects.count(), RatingHistory.objects.count()) == (before, 1, 3)


def test_changes_that_arrive_during_a_recalculation_are_included(example_history):
    def meanwhile(stage, *_):
        if stage == "Going live":
            import_matches(HEADER + game("early", "ash", "newcomer", timedelta(days=-5)))
            import_players(LEVELS + "birch,20,5,2020-01-01\nidle,9,9,\n")

    recalculation.recalculate(meanwhile)
    caught_up = derived_state()

    command("recalculate")
    assert caught_up == derived_state()
    assert ratings().keys() == {*example.FINAL_RATINGS, "newcomer", "idle"}


def test_a_reader_keeps_the_old_ratings_across_a_switch(transactional_db, example_history):
    with read_snapshot():
        before = derived_state()
        together(lambda: command("seed_accounts", "--before", example.CUTOVER))
        assert derived_state() == before
    assert derived_state() != before


def test_writers_at_once_end_at_a_clean_replay(transactional_db, example_history):
    together(
        lambda: command("recalculate"),
        lambda: command("seed_accounts", "--before", example.CUTOVER),
        lambda: import_matches(HEADER + game("x", "ash", "dune", timedelta(days=90))),
        lambda: import_matches(HEADER + game("x", "ash", "dune", timedelta(days=90))),
    )
    raced = derived_state()
    command("recalculate")
    assert raced == derived_state()
    assert ratings("--as-of", example.CUTOVER) == approx(example.SEEDS, abs=0.005)
