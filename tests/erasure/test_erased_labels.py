"""Names inside labels: maps, bots, classes, weapons, modes and the like."""

import json

import pytest
from django.apps import apps
from django.db import models

from elefrac_admin.jobs.models import Job
from matchmaking.core.redaction import fragments_of
from matchmaking.erasure import columns
from matchmaking.models import Pickup, ReceivedResult
from ratings.ledger.recalculation import Plan, recalculate
from ratings.models import AddedMode, Correction, Event, KillFeed, Match, Player, RuleSet, Weapon
from tests.support import events
from tests.support.corrections import correct, decide, undo
from tests.support.erasure import (
    EVENTS,
    MATCHES,
    columns_holding,
    erase,
    figures,
    import_kills,
    labelled_result,
    mentions_of,
    plant_labels,
)
from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, command, game, import_matches, import_players
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db

# Reports keep a class as it was sent, colour codes and all.
NAME = "uillon"


def test_every_text_column_is_searched_or_listed_with_a_reason():
    stored = {
        f"{model._meta.label}.{field.name}"
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, models.CharField | models.TextField | models.JSONField) and not field.choices
    }
    groups = (
        [columns.ANSWER],
        columns.FREE_TEXT,
        columns.REPORTS,
        columns.MATCH_IDS,
        columns.MODES,
        *columns.LABELS.values(),
    )
    searched = {column.name for group in groups for column in group}
    listed = set(" ".join(columns.NOT_SEARCHED.values()).split())
    assert searched | listed == stored, "Say in erasure/columns.py what an erasure does about each column."
    assert searched.isdisjoint(listed)


def test_a_name_in_any_label_is_erased_everywhere_and_no_figure_moves(admin):
    plant_labels(admin)
    planted = """
        Site.name Site.stat_words User.username AuditEntry.detail Correction.changes AddedMode.name
        RuleSet.name Match.map Participant.bot_id Participant.bot_name Participant.player_class Event.key
        EventResult.faction EventVersion.results Season.name Period.frozen Weapon.folded HealthCell.groups
        ApiKey.name Announcement.event Lobby.unbalanced_because Queue.name ReceivedResult.record
    """
    assert set(planted.split()) <= {name.partition(".")[2] for name in columns_holding(NAME)}
    before = figures()
    assert all(before)

    erase(admin, "zq-7731")
    # The mode's key was cut short, to "the_long_game_of_qui".
    assert columns_holding(NAME, "game_of_qui", "zq-7731") == []
    exports = [command(f"export_{what}")[0] for what in ("ratings", "kill_skill", "event_points")]
    exports += [admin.get(f"{page}?export=csv").getvalue().decode() for page in ("/matches/", "/events/")]
    assert NAME not in "".join(exports).lower()
    assert figures() == before
    command("verify")
    command("recalculate")
    assert figures() == before

    undo(admin, Correction.objects.get(kind="edit"))
    sent = ReceivedResult.objects.get(claimed_id="others")
    assert Match.objects.get(external_id="others").map == sent.report.map == sent.sent["map"]
    assert sent.report.map.endswith(" Yard")


def test_an_erased_label_does_not_come_back_and_a_repeat_is_a_duplicate(admin):
    server = plant_labels(admin)
    erase(admin, "zq-7731")
    before, feeds = figures(), KillFeed.objects.count()

    report = import_matches(MATCHES)
    assert "0 new, 1 already stored" in report
    assert "another score, map" not in report
    assert "0 new, 1 already stored, 0 different" in import_kills()
    assert "0 new" in events.import_events(EVENTS)
    assert server.call("results", labelled_result())["status"] == "duplicate"
    server.call("results", labelled_result("flawed", 35, mode="Quillon's idea"))
    server.call("pickups/add", {"queue": "quillon-fans", "player_id": "c"})
    assert (figures(), KillFeed.objects.count(), Event.objects.count()) == (before, feeds, 1)
    assert Pickup.objects.get().sign_ups.count() == 2

    later = labelled_result("later", 90)
    del later["players"][0]["party_id"]
    assert server.call("results", later)["status"] == "accepted"
    assert Match.objects.get(external_id="later").map == Match.objects.get(external_id="filed").map
    assert (columns_holding(NAME), Weapon.objects.count()) == ([], 1)


def test_a_resent_map_draws_no_warning_and_fills_in_its_stand_in(server, admin):
    import_players("player_id,player_name\nq,Quillon\n")
    sent = result_body("m", "q", "b") | {"map": "Quillon Park"}
    server.call("results", sent)
    server.result("bare", "b", "c", 30)
    erase(admin, "q")
    receipt = server.call("results", sent)
    assert (receipt["status"], receipt.get("warnings")) == ("duplicate", None)
    server.call("results", result_body("bare", "b", "c", 30) | {"map": "Quillon Park"})
    assert (columns_holding(NAME), Match.objects.values("map").distinct().count()) == ([], 1)


def test_an_erased_mode_is_still_known_by_its_old_spellings(server, admin):
    import_players("player_id,player_name\nq,Quillon\n")
    file = HEADER + game("filed", "q", "b", mode="QuillonCup")
    import_matches(file, "--add-mode", "Quillon Cup")
    server.result("live", "b", "c", mode="quillon-cup")
    erase(admin, "q")

    assert server.result("live", "b", "c", mode="Quillon Cup") == ("duplicate", "live")
    assert "0 new, 1 already stored" in import_matches(file)
    server.lobby("next", "b", "c", minute=20, mode="quillon_cup")
    assert server.result("next", "b", "c", 40, mode="quillon_cup") == ("accepted", "next")
    assert columns_holding(NAME) == []
    assert "0 new, 1 already stored" in import_matches(file, "--add-mode", "Quillon Cup")
    assert set(Match.objects.values_list("mode", flat=True)) == {AddedMode.objects.get().key}


@pytest.fixture
def hollow(server):
    """Frost and others have played on Frost Hollow."""
    import_players("player_id,player_name\nf-1,Frost\n")

    def play(match_id, winner, minute):
        body = result_body(match_id, winner, "b", minute) | {
            "map": "Frost Hollow",
            "chat": "Frost Hollow again",
        }
        body["players"][0]["player_name"] = "Frost" if winner == "f-1" else "Cy"
        assert server.call("results", body)["status"] == "accepted"

    play("theirs", "f-1", 10)
    play("not-theirs", "c", 20)
    return play


def maps():
    results = ReceivedResult.objects.all()
    return {
        *Match.objects.values_list("map", flat=True),
        *(result.report.map for result in results),
        *(result.sent["map"] for result in results),
        *(result.sent["chat"].removesuffix(" again") for result in results),
    }


def test_a_map_that_others_play_on_is_asked_about_once_and_spared_by_default(hollow, admin):
    ((text, mention),) = mentions_of(admin, "f-1")
    assert (text, mention.doubt) == ("Frost Hollow", "also used where they did not play")
    erasure = Correction.objects.get()
    assert f'value="{mention.key}" checked' not in admin.get(erasure.get_absolute_url()).text
    assert "is applied" in text_of(decide(admin, erasure, "apply"))
    hollow("later", "f-1", 30)
    assert maps() == {"Frost Hollow"}
    assert columns_holding("f-1", '"Frost"', "'Frost'") == []


def test_a_ticked_map_changes_everywhere_alike(hollow, admin):
    erase(admin, "f-1")
    hollow("later", "c", 30)
    (present,) = maps()
    assert (present.endswith(" Hollow"), columns_holding("Frost")) == (True, [])


def test_which_labels_start_ticked(server, admin):
    import_players("player_id,player_name\nq,Published\nf-1,Frost\n")
    server.call("results", result_body("theirs", "f-1", "q") | {"map": "Frost's den"})
    others = result_body("others", "b", "c", 30)
    others["players"][0]["class"] = "Frost"
    others["players"] += [{"player_id": name, "is_bot": True} for name in ("Frost", "Frost Giant")]
    server.call("results", others)
    assert {(m.place.split(",")[0], text): not m.doubt for text, m in mentions_of(admin, "f-1")} == {
        ("Map", "Frost's den"): True,
        ("Class", "Frost"): False,
        ("Bot", "Frost"): True,
        ("Bot", "Frost Giant"): False,
    }
    assert mentions_of(admin, "q") == []  # A rule set that ships with the product keeps its name.


def test_two_maps_stay_two_and_the_spellings_of_one_stay_one(admin):
    import_players("player_id,player_name\nzq-7731,Quillon\n")
    played_on = [
        "Quillon Park",
        "zq-7731 Park",
        "QUILLON PARK",
        "zq-7731 Park",
        "Quillon Park",
        "Elsewhere",
    ] * 3
    rows = []
    for number, name in enumerate(played_on):
        results = ("win", "loss") if "QUILLON" in name.upper() else ("loss", "win")
        played = game(f"m{number}", "zq-7731", "bc"[number % 2], number * MINUTE, results=results)
        rows += [f"{row},{name}\n" for row in played.splitlines()]
    import_matches(HEADER.replace("\n", ",map\n") + "".join(rows))
    switch_to("team_skill_scores")
    before = figures()

    erase(admin, "zq-7731")
    assert Match.objects.values("map").distinct().count() == 3
    command("recalculate")
    assert figures() == before
    Match.objects.update(map="One map")
    command("recalculate")
    assert figures() != before


def test_an_erased_mode_keeps_its_place_and_so_the_listed_rating(admin):
    import_players("player_id,player_name\nq,Zoltan\n")
    file = HEADER + game("1", "q", "b", mode="Zoltan Cup") + game("2", "b", "q", MINUTE, mode="Yard")
    import_matches(file, "--add-mode", "Zoltan Cup", "--add-mode", "Yard")
    switch_to("queue_skill")
    before = figures()
    erase(admin, "q")
    assert columns_holding("Zoltan") == []
    command("verify")
    command("recalculate")
    assert figures() == before


def switch_to(name):
    recalculate(plan=Plan(rule_set=RuleSet.objects.get(name=name).pk))


def test_a_second_erasure_finds_labels_that_the_first_left(hollow, admin):
    erasure = correct(admin, "erase", "f-1")
    assert maps() == {"Frost Hollow"}
    erase(admin, Player.objects.get(pk=erasure.player_id).external_id, words="Frost")
    assert columns_holding("Frost") == []


def test_a_label_that_names_two_people_loses_one_after_the_other(hollow, admin):
    import_players("player_id,player_name\nh-1,Hollow\n")
    erase(admin, "f-1")
    erase(admin, "h-1")
    hollow("later", "c", 30)
    assert (len(maps()), columns_holding("Frost", "Hollow")) == (1, [])


def test_a_map_is_not_renamed_under_a_running_job(hollow, admin):
    ((_, mention),) = mentions_of(admin, "f-1")
    Job.objects.create(kind="recalculate", status="running")
    page = decide(admin, Correction.objects.get(), "apply", mention=[mention.key], erase=[mention.key])
    assert "Erase when it has finished" in text_of(page)
    assert maps() == {"Frost Hollow"}


@pytest.mark.parametrize("name", ["Zoë O'Neil", "Иван", "山田", "100%_sure"])
def test_the_database_finds_a_name_that_json_has_escaped(server, admin, name):
    import_players(f"player_id,player_name\np-1,{name}\n")
    server.call("results", json.dumps(result_body("m", "b", "c") | {"chat": f"Where is {name.upper()}?"}))
    correct(admin, "erase", "p-1")
    assert ReceivedResult.objects.get().sent["chat"] == "Where is [erased]?"


def test_words_that_share_a_fragment_are_looked_for_once():
    assert fragments_of(["Frost", "Frost Hollow", "zq-7731"]) == ["frost", "7731"]
