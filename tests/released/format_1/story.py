"""A simulated month that leaves every kind of row. Only the released code runs this: see `make.py`."""

import json
import secrets
from base64 import b32encode
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import uuid4

from axes.models import AccessAttempt, AccessAttemptExpiration, AccessFailureLog
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from matchmaking.api.schemas import ResultIn
from matchmaking.services import cases, inbox, leads, pickups
from matchmaking.services.api_keys import create_key, revoke_key
from matchmaking.services.rule_sets import copy_rule_set, edit_rule_set
from ratings.services.events.editing import delete_event
from ratings.services.events.seasons import SeasonPlan, define_season, lock_period
from ratings.services.kills.settings import change_kill_settings
from ratings.services.recalculation import recalculate
from ratings.services.tiers import set_tier

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.models import Job, JobPart
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.registry import KINDS
from elefrac_admin.jobs.vitals import beat
from elefrac_admin.staff import two_factor
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.services import change_role, create_account, set_time_zone
from matchmaking.core.filing import Hold
from matchmaking.core.rules import BalanceRules
from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import Simulation
from matchmaking.models import Announcement, ApiKey, Case, Lead, Lobby, Note, Pickup, ReceivedResult
from ratings.core.event_calendar import Span
from ratings.core.kill_skill import KillRules
from ratings.models import Correction, Event, Generation, Match, Player, RuleSet, Weapon
from tests.released.inspection import browser, call, log_in
from tests.support import corrections, events, lab
from tests.support.authenticator import code_for
from tests.support.history import HEADER, as_file, command, game, roster, work_off_jobs

LAST_DAY = datetime(2025, 3, 31, tzinfo=UTC)
PASSWORD = "simulated, for these tests only"
RIGHT_TO_LEFT = "\u202e"

PLAYERS = """\
player_id,player_name,mage_rank,class_mastery,levels_at,discord_id,tier
ash,Ash,12,4,2025-02-01,100000000000000001,A
ash,Ash,30,10,2025-03-15,100000000000000001,A
birch,Björk,8,2,2025-02-01,100000000000000002,B
cedar,杉,20,7,2025-02-01,,C
dune,=Dune,3,1,2025-02-01,,C
gone,Soon Gone,5,5,2025-02-01,100000000000000003,
"""
UNTIDY_MATCHES = f"""\
match_id,played_at,mode,player_id,player_name,team,result,class
file-colours,2025-03-30T01:00:00Z,dominion,f1,^1Ash,1,win,<color=red>Fire</color>
file-colours,2025-03-30T01:00:00Z,dominion,f2,<color=red>Fire</color>,2,loss,^4Frost
file-reversed,2025-03-30T02:00:00Z,dominion,f3,Elm{RIGHT_TO_LEFT}mlE,1,win,Storm{RIGHT_TO_LEFT}
file-reversed,2025-03-30T02:00:00Z,dominion,f4,Fir,2,loss,Stone
file-twin-1,2025-03-30T03:00:00Z,dominion,f5,,1,win,
file-twin-1,2025-03-30T03:00:00Z,dominion,f6,,2,loss,
file-twin-2,2025-03-30T03:00:00Z,dominion,f5,,1,win,
file-twin-2,2025-03-30T03:00:00Z,dominion,f6,,2,loss,
file-ahead,2090-01-01T00:00:00Z,dominion,f7,,1,win,
file-ahead,2090-01-01T00:00:00Z,dominion,f8,,2,loss,
file-long-id,2025-03-30T04:00:00Z,dominion,76561198012345678,,1,win,
file-long-id,2025-03-30T04:00:00Z,dominion,f4,,2,loss,
file-rounded-id,2025-03-30T05:00:00Z,dominion,76561198012345600,,1,win,
file-rounded-id,2025-03-30T05:00:00Z,dominion,f4,,2,loss,
"""
KILLS = """\
match_id,killed_at,killer_id,victim_id,weapon,arms_level
plain,2025-03-31T00:10:00Z,ash,cedar,Fireball,
plain,2025-03-31T00:11:00Z,ash,birch,Fireball,3
plain,2025-03-31T00:12:00Z,,dune,,
plain,2025-03-31T00:13:00Z,dune,dune,Ice Lance,
file-colours,2025-03-30T00:50:00Z,f1,f2,^3Spark,
"""
EVENTS = """\
event,date,player_id,faction,wins,draws,losses,event_players
Simulated Cup,2025-02-01,ash,Fire,4,0,1,
Simulated Cup,2025-02-01,birch,Fire,2,0,3,
Simulated Cup,2025-02-01,cedar,Ice,3,0,2,
Simulated Cup,2025-02-01,gone,Ice,1,0,4,
Simulated Open,2025-03-20,ash,Fire,4,1,5,20
Simulated Open,2025-03-20,dune,Ice,5,1,4,20
Simulated Mistake,2025-03-21,ash,Fire,1,0,0,
"""


def at(hour):
    return LAST_DAY + timedelta(hours=hour)


def scoreboard(match_id, winners, losers, hour, results=("win", "loss"), **more):
    players = [
        {"player_id": player, "team": team, "result": result}
        for team, (side, result) in enumerate(zip((winners, losers), results, strict=True), 1)
        for player in side.split()
    ]
    body = {"match_id": match_id, "played_at": at(hour).isoformat(), "mode": "dominion", "players": players}
    return body | more


def kill(killer, victim, hour):
    return {"killed_at": at(hour).isoformat(), "killer_id": killer, "victim_id": victim, "weapon": "Fireball"}


def player(player_id):
    return Player.objects.get(external_id=player_id)


def received(match_id):
    return ReceivedResult.objects.filter(claimed_id=match_id).latest("pk").pk


class Story:
    """`given` gathers all that the site was sent, and the secrets that it handed out."""

    def __init__(self, inputs):
        self.inputs, self.game_server = inputs, browser()
        self.given = {"password": PASSWORD, "keys": {}, "calls": [], "imports": [], "sessions": {}}

    def tell(self, model):
        self.set_up_staff()
        self.import_history()
        self.report_tidy_games()
        self.report_untidy_games()
        self.fill_the_inbox()
        self.run_pickups()
        self.hold_events()
        self.correct_history()
        self.moderate()
        self.choose_rules(model)
        self.form_a_wave()
        self.run_other_jobs()
        self.leave_work_unfinished()
        self.given["pages"] = self.one_page_of_each_kind()
        self.check_that_nothing_is_missing()

    def send(self, path, body, server="EU 1", repeatable=True):
        sent = {"server": server, "path": path, "body": json.dumps(body)}
        answer = call(self.game_server, self.given["keys"], **sent)
        assert answer["code"] == 200, sent
        if repeatable:
            self.given["calls"].append(sent)
        return answer

    def lobby(self, match_id, parties, hour, mode="dominion"):
        body = {"match_id": match_id, "mode": mode, "formed_at": at(hour).isoformat()}
        return self.send("lobbies", body | {"parties": [party.split("+") for party in parties.split()]})

    def result(self, *arguments, **options):
        return self.send("results", scoreboard(*arguments, **options))

    def import_file(self, name, file, content):
        (self.inputs / file).write_text(content, encoding="utf-8")
        self.given["imports"].append([name, file])
        command(name, self.inputs / file, "--reason", "Simulated")

    def upload(self, content):
        file = SimpleUploadedFile("upload.csv", content.encode())
        preview = self.admin.post("/jobs/new/import_matches/", {"file": file, "token": uuid4()}).url
        work_off_jobs()
        return preview

    def set_up_staff(self):
        for role in Role.ADMIN, Role.MODERATOR, Role.STAFF:
            create_account(Actor.on_command_line(), role.name.lower(), PASSWORD, role)
        admin = User.objects.get(username="admin")
        self.actor = Actor.on_page(admin)
        change_role(self.actor, create_account(self.actor, "former", PASSWORD, Role.STAFF), Role.NONE)
        set_time_zone(self.actor, User.objects.get(username="staff"), "Europe/Berlin")
        log_in("staff", PASSWORD)
        log_in("staff", "a wrong password")
        log_in("no such account", "a wrong password")

        key = secrets.token_bytes(20)
        app_key = self.given["two_factor_key"] = b32encode(key).decode()
        used, self.given["recovery_code"], *_ = two_factor.set_up(admin, key.hex(), code_for(app_key))
        two_factor.set_required(admin, True)
        self.admin = log_in("admin", PASSWORD)
        self.admin.post("/login/code/", {"code": used})
        self.given["sessions"]["sqlite3"] = lasting_login()

        for name in "EU 1", "NA 1":
            self.given["keys"][name] = create_key(self.actor, name)[1]

        # The libraries have these tables, though no page writes to them.
        admin.groups.add(Group.objects.create(name="Simulated"))
        admin.user_permissions.add(Permission.objects.earliest("pk"))
        AccessFailureLog.objects.create(username="staff", ip_address="127.0.0.1")
        attempt = AccessAttempt.objects.get(username="staff")
        AccessAttemptExpiration.objects.create(access_attempt=attempt, expires_at=at(48))

    def import_history(self):
        community = make_community(24, seed=2)
        for leaver in sorted(community, key=lambda each: -each.appetite)[:4]:
            leaver.leave_chance = 0.6
        played = Simulation(community, date(2025, 3, 1), 28, seed=2).run(90)
        self.import_file("import_players", "players.csv", PLAYERS)
        self.import_file("import_matches", "matches.csv", as_file(match.report for match in played))
        self.import_file("import_matches", "untidy.csv", UNTIDY_MATCHES)

    def report_tidy_games(self):
        self.send("players", {"players": [{"player_id": "elm", "player_name": "Elm", "mage_rank": 9}]})
        self.lobby("plain", "ash+birch cedar", 0)
        self.send("lobbies/plain/join", {"party": ["dune"]})
        self.result("plain", "ash birch", "cedar dune", 0.3, region="An unknown field")
        self.import_file("import_kills", "kills.csv", KILLS)

        self.result("drawn", "ash gone", "birch elm", 0.5, ("draw", "draw"), kills=[kill("gone", "elm", 0.4)])
        with_bot = scoreboard("with-bot", "ash bot", "cedar dune", 0.6, kills=[kill("bot", "dune", 0.55)])
        with_bot["players"][1] |= {"is_bot": True, "player_name": "A bot"}
        self.send("results", with_bot)
        self.lobby("royale", "ash birch cedar", 0.6, "battle_royale")
        places = [{"player_id": name, "placement": n} for n, name in enumerate(["cedar", "ash", "birch"], 1)]
        self.send("results", scoreboard("royale", "", "", 0.8, mode="battle_royale", players=places))
        for feed in range(3):  # each replaces the one before
            self.result("three-feeds", "ash", "elm", 0.9, kills=[kill("ash", "elm", 0.85)] * (feed + 1))
        change_kill_settings(self.actor, KillRules(), {Weapon.objects.get(name="Fireball").pk: 5})

        self.send("results", scoreboard("from-na", "birch", "dune", 1), server="NA 1")
        revoke_key(self.actor, ApiKey.objects.get(name="NA 1"))

    def report_untidy_games(self):
        """The release accepted and rated these. A later one may hold or clean their like, but not them."""
        self.result("ahead", "u1", "u2", 0, played_at="2090-01-01T00:00:00+00:00")
        self.result("twin-1", "u3", "u4", 1)
        self.result("twin-2", "u3", "u4", 1)
        self.result("exponent-id", "7.65e+16", "u4", 2)
        self.result("rounded-id", "76561198012345700", "u4", 2.5)
        spellings = {
            "colours": [("^1Ash", "<color=red>Fire</color>"), ("<color=red>Fire</color>", "^4Frost")],
            "reversed": [(f"Elm{RIGHT_TO_LEFT}mlE", f"Storm{RIGHT_TO_LEFT}"), ("Fir", "Stone")],
        }
        for match_id, lines in spellings.items():
            body = scoreboard(match_id, f"{match_id}-1", f"{match_id}-2", 3)
            for line, (name, player_class) in zip(body["players"], lines, strict=True):
                line |= {"player_name": name, "class": player_class}
            body["kills"] = [kill(f"{match_id}-1", f"{match_id}-2", 2.9) | {"weapon": "^3Spark"}]
            self.send("results", body)

    def fill_the_inbox(self):
        for name in "refiled", "undone":
            self.lobby(name, f"{name}-1 {name}-2", 4)
            self.lobby(f"{name}-stale", "ash birch", 4)
            self.result(f"{name}-stale", f"{name}-1", f"{name}-2", 4.2)
        inbox.undo_results(self.actor, [received("undone-stale")])
        inbox.write_off_lobbies(
            self.actor, [Lobby.objects.get(external_id="refiled-stale").pk], written_off=True
        )

        for name in "no-fit", "filed", "discarded":
            self.lobby(name, "cedar dune", 7)
            self.result(name, f"{name}-1", f"{name}-2", 7.2, kills=[kill(f"{name}-1", f"{name}-2", 7.1)])
        inbox.file_results(self.actor, {received("filed"): inbox.AS_NEW_MATCH})
        inbox.discard_results(self.actor, [received("discarded")])

        for name, parties in ("either", "i1 i2"), ("or", "i1 i2"), ("ambiguous", "ash birch"):
            self.lobby(name, parties, 10)
        self.result("ambiguous", "i1", "i2", 10.2)
        self.result("overruled", "i3", "i4", 11)
        self.result("overruled", "i4", "i3", 11)
        inbox.file_results(self.actor, {received("overruled"): f"{inbox.UNDER}overruled"})
        self.lobby("copy", "i5 i6", 0.9)
        self.result("copy", "ash", "elm", 0.9)

        misfiled = roster("lost", "i7", "i8", at(12)) + game("found", "i7", "i8", at(12))
        edited = roster("edited", "i9", "i10", at(12), "free_for_all")
        self.import_file("import_matches", "misfiled.csv", HEADER + misfiled + edited)
        command("recover_results")
        shared = game("shared", "s1", "s2", at(13)) + game("shared", "s3", "s4", at(14))
        self.import_file("import_matches", "shared-id.csv", HEADER + shared)

    def run_pickups(self):
        set_tier(self.actor, player("elm"), "S")
        pickups.set_trustee(self.actor, player("ash"), trusted=True)
        for queue, steps in ("rolled", ["roll", "reroll"]), ("cleared", ["clear"]), ("open", []):
            for name in "ash", "birch", "cedar", "gone":
                self.send(
                    "pickups/add", {"queue": queue, "player_id": name, "side_size": 2}, repeatable=False
                )
            for step in steps:
                self.send(f"pickups/{step}", {"queue": queue, "player_id": "ash"}, repeatable=False)
            self.send("pickups/status", {"queue": queue})

    def hold_events(self):
        self.import_file("import_events", "events.csv", EVENTS)
        events.edit(self.admin, Event.objects.get(name="Simulated Open"), "Ice,5,1,4", "Ice,6,0,4")
        delete_event(self.actor, Event.objects.get(name="Simulated Mistake"))
        span = Span(date(2025, 1, 1), date(2025, 4, 30))
        define_season(self.actor, SeasonPlan("Simulated spring", span, [date(2025, 3, 1)], Decimal("0.5")))
        lock_period(self.actor, Span(date(2025, 1, 1), date(2025, 2, 28)))

    def correct_history(self):
        for number, state in enumerate(Correction.State.values):
            one, alias, other, cheat = (f"{state}-{role}" for role in ("one", "alias", "other", "cheat"))
            for hour, (name, winner) in enumerate({"void": one, "edit": alias, "cheat": cheat}.items(), 15):
                self.result(f"{state}-{name}", winner, other, hour + number / 10)
            self.correct(state, "void", f"{state}-void")
            exiles = {corrections.field_of("exiles", other): 4}
            self.correct(state, "edit", f"{state}-edit", winner=2, **exiles)
            self.correct(state, "void_player", cheat, since="2025-03-31", until="2025-03-31")
            self.correct(state, "merge", one, dropped=alias)
            self.correct(state, "adjust", other, points=25, at="2025-03-31 19:00")
            if state != "undone":
                self.correct(state, "erase", "gone" if state == "applied" else cheat)
        corrections.undo(self.admin, Correction.objects.filter(kind="kills").latest("pk"))
        self.result("merged", "applied-one", "applied-alias", 20)
        self.correct("applied", "edit", "edited", **{corrections.field_of("exiles", "i9"): 2})
        self.result("edited", "i9", "i10", 12, mode="free_for_all")
        self.result("after-erasure", "gone", "ash", 20)

    def correct(self, state, kind, subject, **fields):
        answer = corrections.propose(self.admin, kind, subject, reason="Simulated", **fields)
        assert answer.status_code == 302, answer.context["form"].errors
        correction = Correction.objects.latest("pk")
        if state != "proposed":
            corrections.decide(self.admin, correction, "reject" if state == "rejected" else "apply")
        if state == "undone":
            corrections.undo(self.admin, correction)
        work_off_jobs()

    def moderate(self):
        moderator = Actor.on_page(User.objects.get(username="moderator"))
        cases.link_staff_account(self.actor, player("birch"), moderator.user)
        for match, category in zip(Match.objects.order_by("pk"), Case.Category.values, strict=False):
            cases.file_complaint(moderator, match, category, "A simulated complaint")
        upheld = cases.file_complaint(
            moderator, Match.objects.get(external_id="applied-void"), "cheating", "Simulated", player("ash")
        )
        cases.assign(moderator, upheld, moderator.user)
        upheld.corrections.add(Correction.objects.get(match_id="applied-void"))
        cases.set_status(moderator, upheld, Case.Status.UPHELD, "A simulated note")
        cases.set_status(moderator, Case.objects.earliest("pk"), Case.Status.NO_FAULT)

        self.run_job("find_leads")
        dismissed, taken_up, *_ = Lead.objects.order_by("pk")
        leads.set_dismissed(moderator, dismissed, dismissed=True)
        leads.open_case_from(moderator, taken_up)

    def choose_rules(self, model):
        """Each site has been under both models, and ends under a copy of its own with other constants."""
        command("seed_accounts", "--before", "2025-03-08")
        lab.switch(self.admin, "queue_skill")
        self.lobby("under-queue-skill", "ash birch cedar+dune", 21)
        preset = RuleSet.objects.get(name="published" if model == "glicko2" else "team_skill")
        copy = copy_rule_set(self.actor, preset)
        rules = preset.rules._replace(provisional_matches=5, start_rd=180.0)
        balance = BalanceRules(**preset.balancing)._replace(short_side_credit=40.0)
        edit_rule_set(self.actor, copy, "Simulated rules", rules, balance)
        lab.switch(self.admin, "Simulated rules")
        self.lobby("under-own-rules", "ash birch cedar+dune elm", 21)

    def form_a_wave(self):
        parties = ["ash birch", "cedar", "dune", "elm", "w1", "w2", "w3", "w4", "w5", "w6 w7 w8"]
        tickets = [{"party": party.split(), "accepted": party != "w1"} for party in parties]
        body = {"wave_id": "wave", "mode": "dominion", "side_size": 2, "formed_at": at(22).isoformat()}
        first, *_ = self.send("waves", body | {"tickets": tickets})["lobbies"]
        self.result(first["match_id"], " ".join(first["team_1"]), " ".join(first["team_2"]), 22.3)

    def run_job(self, kind, **parameters):
        job = start_job(kind, self.actor, parameters, reason="Simulated")
        work_off_jobs()
        job.refresh_from_db()
        assert job.status == "succeeded", job.error

    def run_other_jobs(self):
        command("void_match", "drawn", "--reason", "Simulated")
        command("merge_players", "u3", "f3", "--reason", "Simulated")
        self.run_job("preview_correction", correction=Correction.objects.filter(state="proposed")[0].pk)
        self.run_job("fit_rule_set", rule_set=RuleSet.objects.get(name="published").pk)
        self.run_job("compare_rule_sets", rule_sets=[1, 2, 3], ignore_cutover=True)
        for kind in "recalculate", "verify", "inflate_rd", "backup", "analyse":
            self.run_job(kind)
        self.upload("A file, but not of matches\n")
        Announcement.objects.create(event=f"held {received('no-fit')}")  # as the webhook leaves
        beat()

    def leave_work_unfinished(self):
        """As if the site had been stopped in a busy moment."""
        self.result("on-time", "late-1", "late-2", 23.5, kills=[kill("late-1", "late-2", 23.4)])
        upload = HEADER + game("uploaded", "up-1", "up-2", at(23))
        (self.inputs / "upload.csv").write_text(upload)
        self.given["imports"].append(["import_matches", "upload.csv"])
        self.admin.post(f"{self.upload(upload)}apply/")

        running = start_job("recalculate", self.actor, reason="Simulated")
        Job.objects.filter(pk=running.pk).update(status="running", attempts=1)
        with suppress(KeyboardInterrupt):
            recalculate(stop_once_building)
        JobPart.objects.create(batch=uuid4(), work="try_rule_set", arguments={"rule_set": 1})

        self.result("late", "late-2", "late-1", 23, kills=[kill("late-2", "late-1", 22.9)])
        apps.get_model("ratings.StaleKills").objects.get_or_create(since=at(22.9))
        body = scoreboard("pending", "pending-1", "pending-2", 23.6)
        report, server = ResultIn(**body).report(), ApiKey.objects.get(name="EU 1")
        ReceivedResult.of(report, server=server, body=json.dumps(body), received_at=at(23.6)).save()
        self.given["calls"].append({"server": "EU 1", "path": "results", "body": json.dumps(body)})

    def one_page_of_each_kind(self):
        kinds = {
            ReceivedResult.objects.all(): lambda result: (result.status, result.hold),
            Correction.objects.all(): lambda correction: (correction.kind, correction.state),
            Job.objects.all(): lambda job: (job.kind, job.is_preview, job.status),
            Case.objects.all(): lambda case: (case.status, bool(case.match_id)),
            Pickup.objects.all(): lambda pickup: pickup.state,
            Event.objects.all(): str,
            RuleSet.objects.filter(name__in=["published", "Simulated rules"]): str,
            Lobby.objects.filter(external_id__startswith="under-"): str,
            Match.objects.filter(external_id__in=["plain", "colours", "applied-edit", "wave-1"]): str,
            Player.objects.filter(external_id__in=["ash", "applied-one", "applied-other"]): str,
            Player.objects.exclude(tombstone=""): str,
        }
        chosen = [row for rows, kind in kinds.items() for row in {kind(row): row for row in rows}.values()]
        lists = "/ /audit/ /health/ /inbox/ /kills/ /leads/ /events/ /servers/ /waves/1/"
        return lists.split() + [row.get_absolute_url() for row in chosen]

    def check_that_nothing_is_missing(self):
        tables = apps.get_models(include_auto_created=True)
        empty = [model.__name__ for model in tables if not model._base_manager.exists()]
        # Only PostgreSQL has the first. The release never fills the second, and cannot restore it there.
        assert empty == ["SigningKey", "Group_permissions"], empty
        for model, field, values in [
            (ReceivedResult, "status", ReceivedResult.Status.values),
            (ReceivedResult, "hold", Hold),
            (ReceivedResult, "was_stored", [True]),
            (Case, "status", Case.Status.values),
            (Note, "kind", Note.Kind.values),
            (Lead, "state", Lead.State.values),
            (Pickup, "state", Pickup.State.values),
            (Generation, "state", ["live", "building"]),
            (Job, "status", Job.Status.values),
            (Job, "kind", KINDS.keys() - {"restore"}),  # which the PostgreSQL database has
        ]:
            missing = set(values) - set(model.objects.values_list(field, flat=True))
            assert not missing, (model, missing)
        possible = {(kind, state) for kind in Correction.Kind.values for state in Correction.State.values}
        possible -= {("erase", "undone"), ("kills", "proposed"), ("kills", "rejected")}
        assert set(Correction.objects.values_list("kind", "state")) == possible


def stop_once_building(*progress):
    if Generation.objects.filter(state="building").exists():
        raise KeyboardInterrupt


def lasting_login():
    """The cookie of a login that will not have run out when a test tries it."""
    client = browser()
    client.force_login(User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend")
    session = client.session
    session.set_expiry(datetime(2200, 1, 1, tzinfo=UTC))
    session.save()
    return session.session_key
