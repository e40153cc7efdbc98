import csv

import pytest
from pytest import approx

from ratings.models import Generation, MatchRating, PlayerRating
from tests.support import example
from tests.support.history import (
    command,
    derived_state,
    exported,
    import_matches,
    import_players,
    ledger,
    ratings,
)


@pytest.mark.parametrize("players_first", [True, False])
def test_every_term_of_every_change(db, players_first):
    imports = [(import_players, example.PLAYERS), (import_matches, example.MATCHES)]
    for load, content in imports if players_first else imports[::-1]:
        load(content)

    rows = list(csv.DictReader(example.CHANGES.splitlines()))
    assert len(ledger()) == len(rows)
    for row in rows:
        line = ledger()[row.pop("match_id"), row.pop("player_id")]
        wanted = {term: float(value) if value else None for term, value in row.items()}
        assert {term: getattr(line, term) for term in row} == approx(wanted, abs=1e-4)


def test_each_ledger_adds_up_to_its_rating(example_history):
    for current in PlayerRating.objects.all():
        earned = sum(
            c.weight * (c.for_result + c.bonus)
            for (_, who), c in ledger().items()
            if who == current.player.external_id
        )
        assert current.origin.rating + earned == approx(
            example.FINAL_RATINGS[current.player.external_id], abs=1e-4
        )


def test_seeding_gives_the_published_seeds(example_history):
    command("seed_accounts", "--before", example.CUTOVER)

    assert ratings("--as-of", example.CUTOVER) == approx(example.SEEDS, abs=0.005)
    assert {(row["matches"], float(row["rd"])) for row in exported("--as-of", example.CUTOVER).values()} == {
        ("0", 200)
    }
    reasons = dict(MatchRating.objects.values_list("match__external_id", "unrated"))
    assert reasons == {"m1": "mode", "m2": "before_cutover", "m3": "before_cutover", "m4": "mode", "m5": ""}


def test_history_imported_after_seeding_feeds_the_seeds(db):
    command("seed_accounts", "--before", example.CUTOVER)
    import_matches(example.MATCHES)
    import_players(example.PLAYERS)
    assert ratings("--as-of", example.CUTOVER) == approx(example.SEEDS, abs=0.005)


def test_a_seeding_preview_counts_the_matches_lost_and_changes_nothing(example_history):
    before = derived_state()
    movers, summary = command("seed_accounts", "--before", example.CUTOVER, "--dry-run")
    assert "2 matches would stop being rated" in summary
    assert "Dune" in movers.splitlines()[0]
    assert (derived_state(), Generation.live().cutover) == (before, None)


def test_the_cutover_outlives_a_recalculation_until_it_is_cleared(example_history):
    command("seed_accounts", "--before", example.CUTOVER)
    command("recalculate")
    assert ratings("--as-of", example.CUTOVER) == approx(example.SEEDS, abs=0.005)
    command("seed_accounts", "--clear")
    assert ratings() == approx(example.FINAL_RATINGS, abs=1e-4)
