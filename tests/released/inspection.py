"""Looks at a site from inside it. A release ran this to say what is expected, and the tests run it again."""

import csv
import json
from dataclasses import fields, is_dataclass
from importlib import import_module
from io import StringIO
from pathlib import Path
from uuid import uuid4

from celery import current_app
from django.apps import apps
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection
from django.test import Client
from django.test.utils import setup_test_environment

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import applied_from
from elefrac_admin.jobs.runner import run_queued
from matchmaking.models import BalanceDecision, LobbyChange, PickupDraft, ReceivedResult, Wave
from ratings.ledger.reading import changes_by_player, score_terms_of
from ratings.models import Correction, Generation, Match, MatchRating, PlayerName, PlayerRating, RuleSet
from tests.support import corrections
from tests.support.authenticator import code_for
from tests.support.history import command, work_off_jobs

EXPORTS = [
    "export_ratings --as-of 2025-03-20",
    "export_ratings --as-of 2025-04-02",
    "export_ratings --as-of 2100-01-01",
    "export_kill_skill",
    "export_event_points",
]
# The records have these ledger terms under the names that the releases gave them.
RELEASED_NAMES = {"for_result": "glicko_change", "catch_up": "growth"}


def inspect(inputs, findings, with_pages=True):
    """Takes the folder of what the site was sent, and writes what it finds to a file."""
    import_module("elefrac_admin.wsgi")  # as a server does, which picks the key that signs logins
    inputs = Path(inputs)
    given = json.loads((inputs / "given.json").read_text())
    found = {"rows": rows(), "matches": matches(), "ratings": ratings(), "records": records()}
    found["logins"] = logins(given)
    found["unfinished_jobs"] = finish_waiting_work()
    found["exports"], found["verified"] = exports(), command("verify")[1]
    found["pages"] = pages(given["pages"] if with_pages else [])
    found["before_repeats"], game_server = rows(), browser()
    found["answers"] = [call(game_server, given["keys"], **sent) for sent in given["calls"]]
    found["late_rolls"] = late_rolls(game_server, given)
    found["imports"] = {
        file: command(name, inputs / file, *options)[1] for name, file, *options in given["imports"]
    }
    found["after_repeats"], found["exports_after_repeats"] = rows(), exports()
    found["imports"] |= {file: preview_upload(inputs / file) for file in given.get("mapped_files", [])}
    if "second_thoughts" in given:
        found["after_second_thoughts"] = have_second_thoughts(**given["second_thoughts"])
    Path(findings).write_text(json.dumps(found, default=_as_text))


def inspect_matches(findings):
    """Writes only the matches and their ratings to a file, and changes nothing."""
    found = {"matches": matches(), "ratings": ratings(), "exports": exports()}
    Path(findings).write_text(json.dumps(found, default=_as_text))


def put_matches_right(findings):
    """Lets the upgrade's check run, and then does what the list of matches to check offers."""
    finish_waiting_work()
    found, admin = {"matches": matches(), "ratings": ratings(), "exports": exports()}, as_admin()
    setup_test_environment()
    cards = admin.get("/inbox/to-check/").context["cards"]
    found["listed"] = {card["listed"].match_id: card["changes"] or card["listed"].doubt for card in cards}
    for card in cards:
        if card["changes"]:
            admin.post(f"/corrections/rework/{card['listed'].pk}/")
            corrections.decide(admin, Correction.objects.latest("pk"), "apply")
        for edit in card["edits"]:
            corrections.undo(admin, edit)
    work_off_jobs()
    found["put_right"], found["verified"] = matches(), command("verify")[1]
    Path(findings).write_text(json.dumps(found, default=_as_text))


def follow_up_jobs(findings, preview, comparison):
    """Looks at a comparison of rule sets, and then lets the job run that was to apply a preview."""
    current_app.loader.import_default_modules()
    applied = applied_from(Job.objects.get(pk=preview))
    found = {"applied_as": applied.pk, "why_outdated": Job.objects.get(pk=comparison).why_outdated}
    found["basis_of_preview"] = Job.objects.get(pk=preview).report["basis"]
    run_queued(applied.pk)
    applied.refresh_from_db()
    found |= {"live": Generation.live().rule_set_id, "has_fresh_preview": bool(applied.fresh_preview)}
    Path(findings).write_text(json.dumps(found))


def rows():
    tables = {
        model._meta.label: {row[model._meta.pk.attname]: row for row in model._base_manager.values()}
        for model in apps.get_models(include_auto_created=True)
    }
    # A name gets a new key whenever it is seen again.
    names = PlayerName._base_manager.values_list("player", "name", "last_seen_at")
    return tables | {"ratings.PlayerName": {f"{player} {name}": seen for player, name, seen in names}}


def matches():
    """Gives what the site shows of each match, by its id."""
    shown = (
        "played_at",
        "mode",
        "has_result",
        "winner",
        "voided",
        "team_1_score",
        "team_2_score",
        "map",
        "duration",
    )
    return {
        match.external_id: {name: getattr(match, name) for name in shown}
        | {"players": dict(map(_line, match.participants.all()))}
        for match in Match.objects.prefetch_related("participants__player")
    }


def _line(line):
    who = line.player.external_id if line.player else line.bot_id
    return who, {"team": line.team, "result": line.result, "score": line.score}


def ratings():
    """By meaning and not by row, since an upgrade may build derived rows afresh."""
    live = Generation.live()
    forecasts = MatchRating.objects.filter(generation=live).values_list(
        "match__external_id", "unrated", "mean_1", "mean_2", "win_chance"
    )
    return {
        "rules": [live.rule_set.name, live.cutover],
        "standings": {
            row.player_id: _plain(row.standing) for row in PlayerRating.objects.filter(generation=live)
        },
        "forecasts": {match_id: forecast for match_id, *forecast in forecasts},
        "ledgers": {
            match.external_id: _plain(changes_by_player(live, match)) for match in Match.objects.all()
        },
        "score_terms": _plain(score_terms_of(live, list(Match.objects.values_list("pk", flat=True)))),
    }


def records():
    """Stored JSON, as the code reads it."""
    readers = {
        BalanceDecision: "decision",
        PickupDraft: "draft",
        ReceivedResult: "report",
        RuleSet: "rules",
        Wave: "tickets",
    }
    rerolls = LobbyChange.objects.filter(record__isnull=False)
    return {
        model.__name__: {row.pk: _plain(getattr(row, name)) for row in model.objects.all()}
        for model, name in readers.items()
    } | {"LobbyChange": {change.pk: _plain(change.decision) for change in rerolls}}


def logins(given):
    """Whether each way of coming in reaches a staff page."""

    def gets_in(client):
        return client.get("/profile/").status_code == 200

    returning = browser()
    returning.cookies[settings.SESSION_COOKIE_NAME] = given["sessions"][_vendor()]
    with_app = log_in("admin", given["password"])
    found = {"earlier login": gets_in(returning), "password alone": gets_in(with_app)}
    with_app.post("/login/code/", {"code": code_for(given["two_factor_key"])})
    with_recovery_code = log_in("admin", given["password"])
    with_recovery_code.post("/login/code/", {"code": given["recovery_code"]})
    if "used_recovery_code" in given:  # This comes last, because a wrong code makes the next one wait.
        with_used_code = log_in("admin", given["password"])
        with_used_code.post("/login/code/", {"code": given["used_recovery_code"]})
        found["used recovery code"] = gets_in(with_used_code)
    return found | {"app's code": gets_in(with_app), "recovery code": gets_in(with_recovery_code)}


def finish_waiting_work():
    """Does what a worker would at its start. Returns how each job that was waiting has ended."""
    waiting = list(Job.objects.filter(status__in=["queued", "running"]).values_list("pk", flat=True))
    current_app.loader.import_default_modules()
    current_app.tasks["jobs.sweep"]()
    work_off_jobs()
    return dict(Job.objects.filter(pk__in=waiting).values_list("pk", "status"))


def exports():
    return {line: list(csv.DictReader(StringIO(command(*line.split())[0]))) for line in EXPORTS}


def pages(addresses):
    admin = as_admin()
    return {address: admin.get(address).status_code for address in addresses}


def preview_upload(path):
    """Uploads a file with no options, so that only a stored mapping can make sense of it."""
    file = SimpleUploadedFile(path.name, path.read_bytes())
    as_admin().post("/jobs/new/import_matches/", {"file": file, "token": uuid4()})
    job = Job.objects.latest("pk")
    work_off_jobs()
    job.refresh_from_db()
    return job.error or job.report["summary"]


def have_second_thoughts(undo_import, put_back):
    """Undoes one import and puts another back, which needs all that the release noted of them."""
    command("undo_import", undo_import, "--reason", "Simulated")
    corrections.undo(as_admin(), Correction.objects.get(pk=put_back))
    work_off_jobs()
    return matches()


def as_admin():
    admin = browser()
    user = apps.get_model(settings.AUTH_USER_MODEL).objects.get(username="admin")
    admin.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return admin


def browser():
    return Client(headers={"Host": "localhost"})


def log_in(username, password):
    client = browser()
    client.post("/login/", {"username": username, "password": password})
    return client


def call(client, keys, server, path, body):
    headers = {"Authorization": f"Bearer {keys[server]}"}
    answer = client.post(f"/api/v1/{path}", body, content_type="application/json", headers=headers)
    return {"code": answer.status_code} | (answer.json() if answer.status_code == 200 else {})


def late_rolls(client, given):
    """Format 2's story rolled these with a `request_id`, before it rerolled one and cleared another."""
    if not apps.get_model("matchmaking.AnsweredCall").objects.exists():
        return []
    server = next(sent["server"] for sent in given["calls"] if sent["path"] == "pickups/status")
    roll = {"player_id": "ash", "request_id": "roll"}
    bodies = (roll | {"queue": queue} for queue in ("rolled", "balanced", "cleared"))
    return [call(client, given["keys"], server, "pickups/roll", body) for body in bodies]


def _vendor():
    return {"sqlite": "sqlite3"}.get(connection.vendor, connection.vendor)


def _plain(value):
    """Records by field, so that a later field is only an addition."""
    if hasattr(value, "_asdict"):
        value = {RELEASED_NAMES.get(name, name): each for name, each in value._asdict().items()}
    elif is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


def _as_text(value):
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return value.isoformat() if hasattr(value, "isoformat") else DjangoJSONEncoder().default(value)
