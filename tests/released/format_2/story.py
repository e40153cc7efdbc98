"""A simulated month that leaves every kind of row. Only the released code runs this: see `make.py`.

Every match ends as its sources say. The orders of events that the release gets wrong are in `astray.py`.
"""

import json
import multiprocessing
import os
import secrets
from base64 import b32encode
from contextlib import suppress
from datetime import date
from decimal import Decimal
from unittest import mock

from axes.models import AccessAttempt, AccessAttemptExpiration, AccessFailureLog
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.db import connection
from matchmaking.services.cases import handling, leads
from matchmaking.services.lab.rule_sets import copy_rule_set, edit_rule_set
from matchmaking.services.results.intake import store_reading
from matchmaking.services.results.reading import read_result
from ratings.services.corrections.deciding import ask_for_undo
from ratings.services.events.editing import delete_event
from ratings.services.events.seasons import SeasonPlan, define_season, lock_period
from ratings.services.ledger.recalculation import recalculate

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.models import Job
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
from matchmaking.models import (
    Announcement,
    ApiKey,
    Case,
    Lead,
    Lobby,
    LobbyChange,
    Note,
    Pickup,
    ReceivedResult,
)
from ratings.core.event_calendar import Span
from ratings.models import Correction, Event, Generation, Match, MatchImport, Player, RuleSet, StaleKills
from tests.released.format_2 import story_of_games as games
from tests.released.format_2 import story_of_imports as imports
from tests.released.format_2.community import (
    PASSWORD,
    at,
    game,
    lasting_login,
    matches_file,
    player,
    received,
)
from tests.released.inspection import call, log_in
from tests.support import events, lab
from tests.support.authenticator import code_for
from tests.support.corrections import field_of
from tests.support.history import as_file, command, work_off_jobs

PLAYERS = """\
player_id,player_name,mage_rank,class_mastery,levels_at,discord_id,tier
ash,Ash,12,4,2025-02-01,100000000000000001,A
ash,Ash,30,10,2025-03-15,100000000000000001,A
birch,Björk,8,2,2025-02-01,100000000000000002,B
cedar,杉,20,7,2025-02-01,,C
dune,=Dune,3,1,2025-02-01,,C
gone,Soon Forgotten,5,5,2025-02-01,100000000000000003,
Þöll,Þöll,1,1,2025-02-01,,
"""
EVENTS = """\
event,date,player_id,faction,wins,draws,losses,event_players
Simulated Cup,2025-02-01,ash,Fire,4,0,1,
Simulated Cup,2025-02-01,gone,Ice,1,0,4,
Simulated Open,2025-03-20,ash,Fire,4,1,5,20
Simulated Open,2025-03-20,dune,Ice,5,1,4,20
Simulated Mistake,2025-03-21,ash,Fire,1,0,0,
"""


def tell(community):
    for chapter in [
        set_up_staff,
        set_up_the_site,
        import_history,
        imports.move_in,
        games.report_games,
        games.report_and_edit_scores,
        games.change_lobbies,
        games.play_by_hand,
        imports.recover_a_misfiled_result,
        games.fill_the_inbox,
        games.run_pickups,
        imports.import_undo_and_put_back,
        imports.take_freed_ids,
        imports.overrule_imports,
        hold_events,
        correct_history,
        moderate,
        choose_rules,
        games.form_a_wave,
        run_other_jobs,
        leave_work_unfinished,
    ]:
        chapter(community)
    community.given["pages"] = one_page_of_each_kind()
    check_that_nothing_is_missing()


def set_up_staff(community):
    actor, admin, given = community.actor, community.actor.user, community.given
    create_account(actor, "moderator", PASSWORD, Role.MODERATOR)
    set_time_zone(actor, create_account(actor, "staff", PASSWORD, Role.STAFF), "Europe/Berlin")
    change_role(actor, create_account(actor, "former", PASSWORD, Role.STAFF), Role.NONE)
    for name, password in ("staff", PASSWORD), ("staff", "a wrong one"), ("no such account", "a wrong one"):
        log_in(name, password)

    key = secrets.token_bytes(20)
    given["two_factor_key"] = b32encode(key).decode()
    codes = two_factor.set_up(admin, key.hex(), code_for(given["two_factor_key"]))
    given["used_recovery_code"], given["recovery_code"], *given["other_recovery_codes"] = codes
    two_factor.set_required(admin, True)
    community.admin = log_in("admin", PASSWORD)
    community.admin.post("/login/code/", {"code": given["used_recovery_code"]})
    given["sessions"]["sqlite3"] = lasting_login()

    # The libraries have these tables, though no page writes to them.
    admin.groups.add(Group.objects.create(name="Simulated"))
    admin.user_permissions.add(Permission.objects.earliest("pk"))
    AccessFailureLog.objects.create(username="staff", ip_address="127.0.0.1")
    attempt = AccessAttempt.objects.get(username="staff")
    AccessAttemptExpiration.objects.create(access_attempt=attempt, expires_at=at(48))


def set_up_the_site(community):
    community.submit("/settings/", name="Simulated League", exiles="Frags", **{"waves:list": "on"})
    command("add_mode", "Friendly", "--unbalanced")


def import_history(community):
    people = make_community(24, seed=2)
    for leaver in sorted(people, key=lambda each: -each.appetite)[:4]:
        leaver.leave_chance = 0.7
    # The site stays under 100 decided matches, or each test would wait for the advice to fit a rule set.
    played = Simulation(people, date(2025, 3, 1), 28, seed=2).run(48)
    community.import_file("import_players", "players.csv", PLAYERS)
    community.import_file("import_matches", "matches.csv", as_file(match.report for match in played))


def hold_events(community):
    community.import_file("import_events", "events.csv", EVENTS)
    events.edit(community.admin, Event.objects.get(name="Simulated Open"), "Ice,5,1,4", "Ice,6,0,4")
    delete_event(community.actor, Event.objects.get(name="Simulated Mistake"))
    spring = Span(date(2025, 1, 1), date(2025, 4, 30))
    define_season(community.actor, SeasonPlan("Simulated spring", spring, [date(2025, 3, 1)], Decimal("0.5")))
    lock_period(community.actor, Span(date(2025, 1, 1), date(2025, 2, 28)))


def correct_history(community):
    for number, state in enumerate(Correction.State.values):
        one, alias, other, cheat = (f"{state}-{role}" for role in ("one", "alias", "other", "cheat"))
        for hour, (name, winner) in enumerate({"void": one, "edit": alias, "cheat": cheat}.items(), 18):
            community.report(f"{state}-{name}", hour + number / 10, winner, other)
        community.correct("void", f"{state}-void", state)
        community.correct("edit", f"{state}-edit", state, winner=2, **{field_of("exiles", other): 4})
        community.correct("void_player", cheat, state, since="2025-03-31", until="2025-03-31")
        community.correct("merge", one, state, dropped=alias)
        community.correct("adjust", other, state, points=25, at="2025-03-31 21:00")
        if state != "undone":
            community.correct("erase", "gone" if state == "applied" else cheat, state, words="A nickname")
    assert not Match.objects.filter(external_id="gone-at-dawn").exists()  # The erasure has renamed it.
    community.undo(Correction.objects.filter(kind="kills").latest("pk"))
    community.report("merged", 21, "applied-one", "applied-alias")
    community.report("after-erasure", 21, "gone", "ash")


def moderate(community):
    moderator = Actor.on_page(User.objects.get(username="moderator"))
    handling.link_staff_account(community.actor, player("birch"), moderator.user)
    for number, category in enumerate(["smurf", "wrong_result"]):
        complaint = {"complaint_id": f"c{number}", "match_id": "changed", "category": category}
        community.send("complaints", complaint | {"player_id": "ash", "about": "elm", "text": "Simulated"})
    dropped = handling.file_complaint(moderator, Match.objects.earliest("pk"), "unfair_teams", "Simulated")
    handling.set_status(moderator, dropped, Case.Status.NO_FAULT)

    void = Correction.objects.get(match_id="applied-void")
    upheld = handling.file_complaint(
        moderator, Match.objects.get(external_id=void.match_id), "cheating", "Sim"
    )
    handling.assign(moderator, upheld, moderator.user)
    upheld.corrections.add(void)
    handling.set_status(moderator, upheld, Case.Status.UPHELD, "A simulated note")
    ask_for_undo(moderator, void, "Simulated")

    community.run_job("find_leads")
    dismissed, taken_up, *_ = Lead.objects.order_by("pk")
    leads.set_dismissed(moderator, dismissed, dismissed=True)
    leads.open_case_from(moderator, taken_up)


def choose_rules(community):
    """The site has been under Glicko-2, and ends under the preset that reads scores."""
    command("seed_accounts", "--before", "2025-03-08")
    published = RuleSet.objects.get(name="published")
    rules, balance = published.rules._replace(start_rd=180.0), BalanceRules(variety_within=25.0)
    copy = copy_rule_set(community.actor, published)
    edit_rule_set(community.actor, copy, "Simulated rules", rules, balance)
    for name in "Simulated rules", "team_skill_scores":
        lab.switch(community.admin, name)
        community.lobby(f"under-{name}", 21.5, "ash birch cedar+dune elm")
    community.send("lobbies/under-team_skill_scores/reroll", {"attempt": 1})


def run_other_jobs(community):
    command("void_match", "forfeit", "--reason", "Simulated")
    command("merge_players", "late-details-1", "forfeit-1", "--reason", "Simulated")
    community.run_job("rate_mode", mode="friendly", is_rated=False)
    community.run_job("preview_correction", correction=Correction.objects.filter(state="proposed")[0].pk)
    community.run_job("fit_rule_set", rule_set=RuleSet.objects.get(name="team_skill_scores").pk)
    community.run_job("compare_rule_sets", rule_sets=[1, 2, 3], ignore_cutover=True)
    for kind in "recalculate", "verify", "inflate_rd", "backup", "analyse", "advise":
        community.run_job(kind)
    imports.upload(community, "wrong.csv", "Not a table of matches\n")
    Announcement.objects.create(event=f"held {received('no-fit').pk}")  # The webhook leaves such a row.
    beat()


def leave_work_unfinished(community):
    """The site is stopped in a busy moment, with an import stored but not yet shown."""
    community.report("on-time", 23.5, "late-1", "late-2", kills=[games.kill("late-1", "late-2", 23.4)])
    content = matches_file([game("uploaded", 23, scores=(250, 100))])
    (community.inputs / "upload.csv").write_text(content)
    community.given["imports"].append(["import_matches", "upload.csv"])
    community.submit(f"{imports.upload(community, 'upload.csv', content)}apply/")
    connection.close()
    worker = multiprocessing.get_context("fork").Process(target=die_while_importing)
    worker.start()
    worker.join()

    running = start_job("recalculate", community.actor, reason="Simulated")
    Job.objects.filter(pk=running.pk).update(status="running", attempts=1)
    with suppress(KeyboardInterrupt):
        recalculate(stop_once_building)

    late = game("late", 23, "late-2", "late-1", kills=[games.kill("late-2", "late-1", 22.9)])
    pending = game("pending", 23.6)
    sent = [{"server": "EU 1", "path": "results", "body": json.dumps(body)} for body in (late, pending)]
    community.given["calls"] += sent
    assert call(community.game_server, community.given["keys"], **sent[0])["status"] == "accepted"
    StaleKills.objects.get_or_create(since=at(22.9))
    store_reading(ApiKey.objects.get(name="EU 1"), read_result(pending, at(23.6)), sent[1]["body"], at(23.6))


def die_while_importing():
    with mock.patch("matchmaking.services.imports.importing.go_live", side_effect=lambda *_: os._exit(1)):
        work_off_jobs()


def stop_once_building(*progress):
    if Generation.objects.filter(state="building").exists():
        raise KeyboardInterrupt


def one_page_of_each_kind():
    matches = ["changed", "scored", "applied-edit", "live-filled", "kept-overruled", "wave-1"]
    kinds = {
        ReceivedResult.objects.all(): lambda result: (result.status, result.hold),
        Correction.objects.all(): lambda correction: (correction.kind, correction.state),
        Job.objects.exclude(kind="survey_file"): lambda job: (job.kind, job.status),
        Case.objects.all(): lambda case: (case.status, bool(case.match_id)),
        Pickup.objects.all(): lambda pickup: (pickup.state, pickup.split),
        Event.objects.filter(name="Simulated Open"): str,
        RuleSet.objects.filter(name__in=["team_skill_scores", "Simulated rules"]): str,
        Lobby.objects.filter(external_id__in=["called-off", "under-team_skill_scores"]): str,
        Match.objects.filter(external_id__in=matches): str,
        Player.objects.filter(external_id__in=["ash", "applied-one", "111111111111111111"]): str,
        Player.objects.exclude(tombstone=""): str,
    }
    chosen = [row for rows, kind in kinds.items() for row in {kind(row): row for row in rows}.values()]
    lists = "/ /audit/ /health/ /imports/ /inbox/ /kills/ /leads/ /events/ /play/apart/ /settings/ /waves/1/"
    mapping = f"/imports/job/{Job.objects.filter(kind='survey_file').earliest('pk').pk}/mapping/"
    return [*lists.split(), mapping] + [row.get_absolute_url() for row in chosen]


def check_that_nothing_is_missing():
    tables = apps.get_models(include_auto_created=True)
    empty = {model.__name__ for model in tables if not model._base_manager.exists()}
    # Only PostgreSQL has the first, and the release never fills the second.
    assert empty == {"SigningKey", "Group_permissions"}, empty
    for model, field, values in [
        (ReceivedResult, "status", ReceivedResult.Status.values),
        (ReceivedResult, "hold", Hold),
        (ReceivedResult, "was_stored", [True]),
        (ReceivedResult, "counted_as", ["accepted"]),
        (MatchImport, "state", MatchImport.State.values),
        (LobbyChange, "kind", LobbyChange.Kind.values),
        (Case, "status", Case.Status.values),
        (Note, "kind", Note.Kind.values),
        (Lead, "state", Lead.State.values),
        (Pickup, "state", Pickup.State.values),
        (Pickup, "split", Pickup.Splitter.values),
        (Generation, "state", ["live", "building"]),
        (Job, "status", Job.Status.values),
        (Job, "kind", KINDS.keys() - {"restore"}),  # The PostgreSQL database has that one.
    ]:
        missing = set(values) - set(model.objects.values_list(field, flat=True))
        assert not missing, (model, missing)
    possible = {(kind, state) for kind in Correction.Kind.values for state in Correction.State.values}
    possible -= {(kind, state) for kind in ("kills", "carry") for state in ("proposed", "rejected")}
    assert set(Correction.objects.values_list("kind", "state")) == possible - {("erase", "undone")}
