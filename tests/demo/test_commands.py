import csv
from datetime import timedelta
from statistics import correlation

import pytest
from django.db import transaction
from django.utils import timezone

from matchmaking.demo.community import ensure_community, reset_accounts
from matchmaking.models import BalanceDecision, Party
from ratings.core.records import Mode
from ratings.models import Participant, RatingHistory
from tests.support import example
from tests.support.history import command, exported, import_matches


def test_a_seed_always_simulates_the_same_file():
    first, again, other = (
        command("simulate", "--players", 2, "--matches", 30, "--seed", seed)[0] for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len({row["match_id"] for row in csv.DictReader(first.splitlines())}) == 30


def test_ratings_find_the_simulated_players_true_skill(db, tmp_path):
    skills = tmp_path / "skills.csv"
    import_matches(command("simulate", "--players", 30, "--matches", 600, "--skills", skills)[0])
    truth = {
        row["player_id"]: float(row["true_skill"]) for row in csv.DictReader(skills.read_text().splitlines())
    }
    settled = {player: float(row["rating"]) for player, row in exported().items() if int(row["matches"]) > 30}
    assert correlation([truth[player] for player in settled], list(settled.values())) > 0.7


def test_the_demos_records_hold_the_ratings_that_the_ledger_shows(db):
    ensure_community(players=40, matches=250)

    assert set(Participant.objects.values_list("match__mode", flat=True)) == set(Mode)
    for oddity in ({"left": True}, {"joined_late": True}, {"player": None}, {"party": 1}):
        assert Participant.objects.filter(**oddity).exists()
    assert Party.objects.filter(joined_late=True).exists()
    before = {
        (str(row.match), line.player): line.rating_before
        for row in RatingHistory.objects.select_related("match")
        for line in row.changes
    }
    # The last four results before the waves are the ones that go astray.
    records = BalanceDecision.objects.select_related("lobby").order_by("-lobby__formed_at")
    on_time = [*records.filter(balancer="queue_wave"), *records.exclude(balancer="queue_wave")[4:]]
    seen = {
        (record.lobby.external_id, member.player): member.rating
        for record in on_time
        for party in record.decision.parties
        for member in party
    }
    assert len(seen) > 500
    assert len(seen.items() & before.items()) == len(seen.keys() & before.keys()) > 500


def test_a_decision_record_is_never_rewritten(db):
    ensure_community(players=10, matches=20)
    records = list(BalanceDecision.objects.values())
    command("seed_accounts", "--before", example.CUTOVER)
    assert list(BalanceDecision.objects.values()) == records
    with pytest.raises(TypeError, match="never rewritten"):
        BalanceDecision.objects.first().save()


def test_demo_passwords_are_new_every_time(db):
    assert not set(reset_accounts().values()) & set(reset_accounts().values())


def test_the_demo_has_the_same_matches_on_any_day_of_the_week(db, monkeypatch):
    def lines_of_a_demo_made(days_ago):
        then = timezone.now() - timedelta(days=days_ago)
        with monkeypatch.context() as patch, transaction.atomic():
            patch.setattr(timezone, "now", lambda: then)
            ensure_community(players=30, matches=40)
            played = Participant.objects.filter(match__external_id__startswith="sim-m").order_by("pk")
            lines = played.values_list("match__played_at", "player__external_id", "result")
            found = [((then.date() - at.date()).days, *rest) for at, *rest in lines]
            transaction.set_rollback(True)
        return found

    assert lines_of_a_demo_made(0) == lines_of_a_demo_made(3) != []
