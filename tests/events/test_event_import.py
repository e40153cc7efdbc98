import random
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from pytest import approx

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.jobs.models import Job
from ratings.models import Event, EventResult, EventVersion, Player
from tests.support.events import CUP, CUP_POINTS, HEADER, OPEN, act, exported, import_events, points
from tests.support.history import command, work_off_jobs
from tests.support.threads import together

pytestmark = pytest.mark.django_db


def stored():
    return [
        list(model.objects.order_by("pk").values()) for model in (Event, EventResult, EventVersion, Player)
    ]


def test_a_file_is_scored_exported_and_audited():
    rows = CUP.replace(",\n", ",,\n").replace("4,0,1,,", "4,0,1,,Ash")
    summary = import_events(rows, header=HEADER.replace("\n", ",player_name\n"))
    assert "1 event: 1 new" in summary
    assert command("export_event_points")[0].splitlines() == [
        "season,player_id,player_name,points",
        "2026 H1,c,c,135.000000",
        "2026 H1,a,Ash,120.000000",
        "2026 H1,b,b,60.000000",
        "2026 H1,d,d,45.000000",
    ]
    assert AuditEntry.objects.filter(subject_id=Job.objects.get(kind="import_events").pk).exists()


def test_a_random_history_agrees_with_a_plain_reading_of_the_rules():
    chance, rows = random.Random(1), []
    for number in range(24):
        day, size = f"2026-{chance.randint(1, 12):02}-15", chance.choice([12, 17, 64, 65, 129])
        for player in chance.sample(range(20), 12):
            faction, wins = chance.randrange(6), chance.randint(0, 6)
            rows.append((number, day, player, faction, wins, chance.randint(0, 1), faction + 1, size))
    chance.shuffle(rows)
    import_events("".join(",".join(map(str, row)) + "\n" for row in rows))

    won, games, scores = defaultdict(Decimal), defaultdict(int), defaultdict(list)
    rows = [("2026 H1" if day < "2026-07" else "2026 H2", *rest) for _, day, *rest in rows]
    for season, _, faction, wins, draws, losses, _ in rows:
        won[season, faction] += wins + Decimal(draws) / 2
        games[season, faction] += wins + draws + losses
    for season, player, faction, wins, draws, _, size in rows:
        halves = (10 * won[season, faction] / games[season, faction]).quantize(1, ROUND_HALF_UP)
        multiplier = {12: 0.9, 17: 1, 64: 1.1, 65: 1.2, 129: 1.3}[size]
        scores[season, str(player)].append((wins + draws / 2) * 200 / max(int(halves), 1) * multiplier)

    assert max(map(len, scores.values())) > 4
    totals = {(row["season"], row["player_id"]): float(row["points"]) for row in exported()}
    assert totals == approx({key: sum(sorted(own)[-4:]) for key, own in scores.items()})


def test_the_size_defaults_to_the_rows_and_draws_to_none():
    rows = "".join(f"Cup,2026-03-01,p{number},Fire,2,2\n" for number in range(33))
    import_events(rows, header="event,date,player_id,faction,wins,losses\n")
    assert set(points().values()) == {88}


def test_an_event_is_its_name_and_date_however_they_are_spelled():
    respelled = CUP.replace("Cup,2026-03-01,b,Fire", "CUP.,1.3.2026,b, fire")
    import_events(respelled.replace("2026-03-01,c", "2026-03-01T23:30-05:00,c"))
    assert ([event.name for event in Event.objects.all()], points()) == (["Cup"], CUP_POINTS)
    assert "1 new" in import_events(CUP.replace("03-01", "03-02"))


def test_importing_again_changes_nothing():
    import_events(CUP + OPEN)
    before = stored()
    assert "0 new, 2 already stored" in import_events(
        "".join(reversed((CUP + OPEN).lower().splitlines(True)))
    )
    assert stored() == before


def test_a_dry_run_reports_and_writes_nothing():
    def row_counts():
        return [model._base_manager.count() for model in apps.get_models()]

    before = row_counts()
    assert "New results: 4.\nNew players: 4." in import_events(CUP, "--dry-run")
    assert row_counts() == before


def test_an_event_may_come_in_parts_and_its_size_later():
    first, second, *rest = CUP.splitlines(True)
    import_events(first + second)
    assert "1 with more results" in import_events(second + "".join(rest))
    assert points() == CUP_POINTS
    import_events(first.replace(",\n", ",20\n"))
    assert points()["c"] == 150


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("New,2026-04-01,y,Ice,-1,0,2,", "Row 3, column wins, '-1': expected a whole number from 0"),
        ("New,2026-04-01,y,Ice,1.5,0,2,", "Row 3, column wins, '1.5'"),
        ("New,2026-04-01,y,Ice,1,0,,", "Row 3, column losses, empty"),
        ("New,2026-04-01,y,,1,0,2,", "Row 3, column faction, empty"),
        ("New,soon,y,Ice,1,0,2,", "Row 3, column date, 'soon': expected a date"),
        ("New,03/04/2026,y,Ice,1,0,2,", "Row 3, column date.*--date-order"),
        ("New,2026-04-01,x,Ice,1,0,2,", "Row 3, column player_id, 'x'.*already in the event, in row 2"),
        ("New,2026-04-01,y,Ice,1,0,2,9", "Row 3, column event_players, '9': row 2 gives this event 1"),
        ("New,2026-04-01,y,Ice,1,0,2,", "Row 2, column event_players, '1': expected at least 2"),
        ("Cup,2026-03-01,a,Fire,5,0,0,", "Row 3.*a different result is stored .Fire: wins 4"),
        ("Cup,2026-03-01,a,Ice,4,0,1,", "Row 3.*a different result is stored"),
        ("Cup,2026-03-01,y,Ice,1,0,2,2", "Row 3.*would have 5 results, but only 2 players"),
        ("Open,2026-05-01,e,Fire,4,0,6,21", "Row 3.*the stored event has 20 players"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(row, cause):
    import_events(CUP + OPEN)
    before = stored()
    with pytest.raises(CommandError, match=cause):
        import_events(f"New,2026-04-01,x,Fire,1,0,2,1\n{row}\n")
    assert stored() == before


def test_the_summary_warns_of_locked_periods(admin):
    import_events(CUP)
    act(admin, "lock")
    summary = import_events(OPEN)
    assert "frozen win rates: 1 event" in summary


def test_an_upload_is_checked_and_then_applied(admin):
    file = SimpleUploadedFile("events.csv", (HEADER + CUP).encode())
    preview = admin.post("/jobs/new/import_events/", {"file": file, "reason": "March"}).url
    work_off_jobs()
    assert points() == {}
    admin.post(f"{preview}apply/")
    work_off_jobs()
    assert points() == CUP_POINTS


@pytest.mark.django_db(transaction=True)
def test_two_imports_at_once_store_an_event_once():
    summaries = together(lambda: import_events(CUP), lambda: import_events(CUP))
    assert sorted("1 new" in summary for summary in summaries) == [False, True]
    assert points() == CUP_POINTS
