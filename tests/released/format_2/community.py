"""What the simulated staff and servers can do. Only the released code runs this: see `make.py`."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from matchmaking.services.servers.api_keys import create_key

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.services import create_account
from matchmaking.models import ReceivedResult
from ratings.models import Correction, Match, MatchImport, Player
from tests.released.inspection import browser, call, log_in
from tests.support import corrections
from tests.support.history import command, work_off_jobs

LAST_DAY = datetime(2025, 3, 31, tzinfo=UTC)
PASSWORD = "simulated, for these tests only"
COLUMNS = ["player_id", "player_name", "team", "result", "team_score", "score"]


def at(hour):
    return LAST_DAY + timedelta(hours=hour)


def game(match_id, hour, side_1=None, side_2=None, winner=1, scores=(None, None), **more):
    """Gives a scoreboard as a server sends it, or a roster if `winner` is None.

    A side is ids with spaces between. By default it is one player, who is named after the match.
    """
    results = {1: ("win", "loss"), 2: ("loss", "win"), 0: ("draw", "draw"), None: (None, None)}[winner]
    sides = side_1 or f"{match_id}-1", side_2 or f"{match_id}-2"
    players = [
        {"player_id": player_id, "team": team, "result": result, "team_score": score}
        for team, side, result, score in zip((1, 2), sides, results, scores, strict=True)
        for player_id in side.split()
    ]
    players = [{name: value for name, value in line.items() if value is not None} for line in players]
    body = {"match_id": match_id, "played_at": at(hour).isoformat(), "mode": "dominion", "players": players}
    return body | more


def matches_file(games):
    rows = [["match_id", "played_at", "mode", "map", "duration", *COLUMNS]]
    rows += [[(body | line).get(name, "") for name in rows[0]] for body in games for line in body["players"]]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def player(player_id):
    return Player.objects.get(external_id=player_id)


def received(match_id):
    return ReceivedResult.objects.filter(claimed_id=match_id).latest("pk")


def shown(match_id):
    """Gives a match's winner and its two scores, or None if there is no such match."""
    stored = Match.objects.filter(external_id=match_id)
    return stored.values_list("winner", "team_1_score", "team_2_score").first()


def lasting_login():
    """Gives the cookie of a login that will not have run out when a test tries it."""
    client = browser()
    client.force_login(User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend")
    session = client.session
    session.set_expiry(datetime(2200, 1, 1, tzinfo=UTC))
    session.save()
    return session.session_key


class Community:
    """An admin and two game servers. `given` gathers what the tests send again, and the site's secrets."""

    def __init__(self, inputs):
        self.inputs, self.game_server = inputs, browser()
        self.actor = Actor.on_page(create_account(Actor.on_command_line(), "admin", PASSWORD, Role.ADMIN))
        self.admin = log_in("admin", PASSWORD)
        keys = {name: create_key(self.actor, name)[1] for name in ("EU 1", "NA 1")}
        self.given = {"password": PASSWORD, "keys": keys, "calls": [], "imports": [], "sessions": {}}

    def send(self, path, body, server="EU 1", repeatable=True):
        sent = {"server": server, "path": path, "body": json.dumps(body)}
        answer = call(self.game_server, self.given["keys"], **sent)
        assert answer["code"] == 200, (sent, answer)
        if repeatable:
            self.given["calls"].append(sent)
        work_off_jobs()
        return answer

    def lobby(self, match_id, hour, parties=None, **more):
        """Forms a lobby, and returns its two sides. A plus sign joins the members of a party."""
        parties = [party.split("+") for party in (parties or f"{match_id}-1 {match_id}-2").split()]
        body = {"match_id": match_id, "mode": "dominion", "formed_at": at(hour).isoformat()}
        answer = self.send("lobbies", body | {"parties": parties} | more)
        return [" ".join(answer[side] or ()) for side in ("team_1", "team_2")]

    def report(self, *arguments, **options):
        return self.send("results", game(*arguments, **options))["status"]

    def submit(self, address, **fields):
        """Sends a form with a token, as a browser does, and returns where it leads."""
        answer = self.admin.post(address, {"once": uuid4().hex, "token": uuid4()} | fields)
        assert answer.status_code == 302, (address, answer.context and answer.context["form"].errors)
        return answer.url

    def import_file(self, name, file, content, *options):
        (self.inputs / file).write_text(content, encoding="utf-8")
        self.run_import(name, file, *options)

    def run_import(self, name, file, *options):
        command(name, self.inputs / file, *options, "--reason", "Simulated")
        self.given["imports"].append([name, file, *options])
        work_off_jobs()

    def import_games(self, file, *games):
        before = set(MatchImport.objects.all())
        self.import_file("import_matches", file, matches_file(games))
        (source,) = set(MatchImport.objects.all()) - before
        source.file = file
        return source

    def undo_import(self, source):
        """Returns the correction. The file would now be new, so the tests do not import it again."""
        command("undo_import", source.pk, "--reason", "Simulated")
        self.given["imports"].remove(["import_matches", source.file])
        work_off_jobs()
        return Correction.objects.latest("pk")

    def put_back(self, source):
        self.undo(source.withdrawals.get(state="applied"))
        self.given["imports"].append(["import_matches", source.file])

    def correct(self, kind, subject, state="applied", **fields):
        answer = corrections.propose(self.admin, kind, subject, reason="Simulated", **fields)
        assert answer.status_code == 302, answer.context["form"].errors
        correction = Correction.objects.latest("pk")
        if state != "proposed":
            corrections.decide(self.admin, correction, "reject" if state == "rejected" else "apply")
        work_off_jobs()
        if state == "undone":
            self.undo(correction)
        correction.refresh_from_db()
        assert correction.state == state, (kind, subject)
        return correction

    def undo(self, correction):
        corrections.undo(self.admin, correction)
        work_off_jobs()

    def run_job(self, kind, **parameters):
        job = start_job(kind, self.actor, parameters, reason="Simulated")
        work_off_jobs()
        job.refresh_from_db()
        assert job.status == "succeeded", job.error
