"""Builds and reads histories the way a user would: through files and commands."""

import csv
import io
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.core.management import call_command

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.runner import run_queued
from elefrac_admin.tablefile.writing import csv_lines
from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import Simulation
from matchmaking.imports.layouts import MATCHES_FILE
from matchmaking.imports.match_files import file_rows
from matchmaking.models import MatchWarning
from ratings.core.drift import DaySummary
from ratings.ledger.snapshots import tallies
from ratings.models import DailySnapshot, Generation, MatchRating, Player, PlayerRating, RatingHistory
from tests.support.text import Text

T0 = datetime(2026, 3, 1, 20, tzinfo=UTC)
MINUTE = timedelta(minutes=1)
HEADER = "match_id,played_at,mode,player_id,team,result\n"


def command(*arguments):
    """Returns standard output and standard error."""
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return Text(out.getvalue()), Text(err.getvalue())


def with_file(name, content, *options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "file.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return command(name, path, *options)


def import_matches(content, *options):
    return with_file("import_matches", content, *options)[1]


def import_players(content, *options):
    return with_file("import_players", content, *options)[1]


def game(match_id, winners, losers, at=T0, mode="dominion", results=("win", "loss")):
    """Rows for `HEADER`. Sides are strings of ids with spaces between."""
    at = T0 + at if isinstance(at, timedelta) else at
    when = at if isinstance(at, str) else at.isoformat()
    return "".join(
        f"{match_id},{when},{mode},{player},{team},{result}\n"
        for team, (side, result) in enumerate(zip((winners, losers), results, strict=True), 1)
        for player in side.split()
    )


def roster(match_id, side_1, side_2, at=T0, mode="dominion"):
    return game(match_id, side_1, side_2, at, mode, results=("", ""))


def exported(*options):
    return {
        row["player_id"]: row for row in csv.DictReader(io.StringIO(command("export_ratings", *options)[0]))
    }


def ratings(*options):
    return {player: float(row["rating"]) for player, row in exported(*options).items()}


def ledger():
    """The live ledger's lines, by match id and player id, without their keys."""
    ids = dict(Player.objects.values_list("pk", "external_id"))
    rows = RatingHistory.objects.filter(generation=Generation.live()).select_related("match")
    return {(str(row.match), ids[c.player]): c._replace(player=0) for row in rows for c in row.changes}


def played_in_order(player_id):
    theirs = sorted((line.number, match_id) for (match_id, who), line in ledger().items() if who == player_id)
    return [match_id for _, match_id in theirs]


def derived_state():
    """Everything that the live generation holds, without database keys."""
    live = Generation.live()

    def rows(model, *fields):
        return sorted(model.objects.filter(generation=live).values_list(*fields), key=repr)

    player, match = "player__external_id", "match__external_id"
    return {
        "history": sorted(ledger().items()),
        "matches": rows(MatchRating, match, "unrated", "gap", "win_chance"),
        "players": rows(
            PlayerRating,
            player,
            "rating",
            "rd",
            "matches",
            "last_played_at",
            "origin_record",
            "ledger_ends",
            "first_rated_at",
        ),
        "tallies": sorted(tallies(live)),
        "warnings": rows(MatchWarning, match, "concern"),
        "snapshots": rows(DailySnapshot, *DaySummary._fields),
    }


def work_off_jobs():
    """Does what a worker would."""
    while job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
        run_queued(job.pk)


def simulated(players, matches, seed=1, days=30):
    return list(Simulation(make_community(players, seed), T0.date(), days, seed).run(matches))


def as_file(reports):
    header = [column.name for column in MATCHES_FILE.columns]
    return "".join(csv_lines([header, *(row for report in reports for row in file_rows(report))]))
