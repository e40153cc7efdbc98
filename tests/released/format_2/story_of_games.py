"""The part of the story in which servers and moderators form lobbies and report results."""

from matchmaking.services.lobbies import wishes
from matchmaking.services.pickups.queues import set_trustee
from matchmaking.services.results import inbox
from matchmaking.services.results.mending import mend_result
from matchmaking.services.servers.api_keys import revoke_key
from ratings.services.kills.settings import change_kill_settings
from ratings.services.players.tiers import set_tier

from matchmaking.models import ApiKey, Lobby
from ratings.core.kill_skill import KillRules
from ratings.models import Match, Weapon
from tests.released.format_2.community import at, game, player, received, shown
from tests.support.corrections import field_of

KILLS = """\
match_id,killed_at,killer_id,victim_id,weapon,arms_level
plain,2025-03-31T00:10:00Z,ash,cedar,Fireball,3
plain,2025-03-31T00:12:00Z,,dune,,
"""


def kill(killer, victim, hour):
    return {"killed_at": at(hour).isoformat(), "killer_id": killer, "victim_id": victim, "weapon": "Fireball"}


def report_games(community):
    for discord_id in "100000000000000004", "100000000000000005":  # The second replaces the first.
        elm = {"player_id": "elm", "player_name": "Elm", "mage_rank": 9, "discord_id": discord_id}
        community.send("players", {"players": [elm]}, repeatable=discord_id.endswith("5"))
    community.lobby("plain", 0, "ash+birch cedar")
    community.send("lobbies/plain/join", {"party": ["dune"]})
    community.report("plain", 0.3, "ash birch", "cedar dune", region="An unknown field")
    community.import_file("import_kills", "kills.csv", KILLS)
    community.report("gone-at-dawn", 0.5, "ash gone", "birch elm", 0, kills=[kill("gone", "elm", 0.4)])

    untidy = game("untidy", 0.6, "ash bot", "cedar dune", duration="long", kills=[kill("bot", "dune", 0.55)])
    untidy["players"][1] |= {"is_bot": True, "player_name": "A bot"}
    untidy["players"][2] |= {"player_name": "^1杉", "class": "<color=red>Fire</color>"}
    assert community.send("results", untidy)["warnings"]
    community.lobby("royale", 0.6, "ash birch cedar", mode="battle_royale")
    places = [{"player_id": name, "placement": n} for n, name in enumerate(["cedar", "ash", "birch"], 1)]
    community.report("royale", 0.8, mode="battle_royale", players=places)
    for count in 1, 2, 3:  # Each feed replaces the one before.
        community.report("three-feeds", 0.9, "ash", "elm", kills=[kill("ash", "elm", 0.85)] * count)
    change_kill_settings(community.actor, KillRules(), {Weapon.objects.get(name="Fireball").pk: 5})
    community.report("friendly", 1, "ash", "dune", mode="Friendly")

    community.send("results", game("from-na", 1.1, "birch", "dune"), server="NA 1")
    revoke_key(community.actor, ApiKey.objects.get(name="NA 1"))


def report_and_edit_scores(community):
    details = {"scores": (250, 100), "map": "Harbour", "duration": 600}
    scored = game("scored", 2, "ash elm", "birch cedar", **details)
    for points, line in enumerate(scored["players"]):
        line["score"] = 40 - 10 * points
    community.send("results", scored)
    edited = {"team_2_score": 240, "map": "Quarry", "duration": "11:00", field_of("score", "elm"): 5}
    community.correct("edit", "scored", **edited)
    community.correct("edit", "scored", "undone", team_1_score=500, **{field_of("score", "ash"): 99})
    assert shown("scored") == (1, 250, 240)

    community.report("forfeit", 2.1, scores=(100, 250))
    for name in "late-details", "edited-then-late":
        community.report(name, 2.2)
    community.correct("edit", "edited-then-late", winner=2)
    for name in "late-details", "edited-then-late":
        assert community.report(name, 2.2, **details) == "duplicate"
    assert community.report("late-details", 2.2, scores=(9, 8)) == "duplicate"
    assert (shown("late-details"), shown("edited-then-late")) == ((1, 250, 100), (2, 250, 100))

    community.report("scores-by-edit", 2.3, "ash birch", "cedar dune")
    sides = {field_of("team", "birch"): 2, field_of("team", "dune"): 1}
    community.correct("edit", "scores-by-edit", team_1_score=7, team_2_score=3, **sides)
    assert shown("scores-by-edit") == (1, 7, 3)


def change_lobbies(community):
    wishes.keep_apart(community.actor, player("ash"), player("elm"))
    community.lobby("changed", 3, "ash birch cedar dune elm larch", keep_apart=[["birch", "cedar"]])
    outcome = {"winner": 2, "played_at": at(3.4).isoformat(), "left": ["ash"], "map": "Quarry"}
    for change, body in [
        ("leave", {"party": ["larch"]}),
        ("join", {"party": ["maple"]}),
        ("substitute", {"out": "dune", "in": "nutmeg"}),
        ("reroll", {"attempt": 1}),
        ("result", outcome),
        ("result", outcome | {"team_1_score": 180, "team_2_score": 250, "duration": 700}),
    ]:
        community.send(f"lobbies/changed/{change}", body)
    assert shown("changed") == (2, 180, 250)

    community.lobby("no-other-split", 3)
    assert community.send("lobbies/no-other-split/reroll", {"attempt": 1})["reason"]
    community.send("lobbies/no-other-split/result", {"winner": "draw"})
    assert community.send("lobbies/no-other-split/result", {"winner": 1})["status"] == "held"
    sides = community.lobby("called-off", 3)
    community.send("lobbies/called-off/cancel", {"reason": "A simulated crash"})
    assert community.report("called-off", 3.3, *sides) == "held"


def play_by_hand(community):
    page = community.submit("/play/", mode="dominion", here=["ash", "birch", "cedar", "Olive"])
    community.submit(f"{page}act/", action="swap", going="cedar", coming="dune")
    community.submit(f"{page}act/", action="reroll")
    community.submit(f"{page}act/", winner=1, team_1_score=250, team_2_score=90, map="Harbour")
    sides = {"team_1": "Ash, Elm", "team_2": "Olive, Pine", "may_add": "on", "mode": "team_clash"}
    community.submit("/play/result/", winner=0, played_at="2025-03-31 03:45", duration="9:30", **sides)
    assert Match.objects.filter(external_id__startswith="game-").count() == 2


def fill_the_inbox(community):
    admin = community.actor
    for name in "refiled", "undone":
        community.lobby(name, 4)
        community.lobby(f"{name}-stale", 4, "ash birch")
        assert community.report(f"{name}-stale", 4.2, f"{name}-1", f"{name}-2") == "refiled"
    inbox.undo_results(admin, [received("undone-stale").pk])
    inbox.write_off_lobbies(admin, [Lobby.objects.get(external_id="refiled-stale").pk], written_off=True)

    for name in "no-fit", "filed", "discarded":
        community.lobby(name, 7, "cedar dune")
        community.report(name, 7.2, kills=[kill(f"{name}-1", f"{name}-2", 7.1)])
    inbox.file_results(admin, {received("filed").pk: inbox.AS_NEW_MATCH})
    inbox.discard_results(admin, [received("discarded").pk])
    for name, parties in ("either", "i1 i2"), ("or", "i1 i2"), ("ambiguous", "ash birch"):
        community.lobby(name, 10, parties)
    community.report("ambiguous", 10.2, "i1", "i2")

    for name in "overruled", "reinstated":
        community.report(name, 11, scores=(250, 100))
        community.report(name, 11, winner=2)
        inbox.file_results(admin, {received(name).pk: f"{inbox.UNDER}{name}"})
    inbox.undo_results(admin, [received("reinstated").pk])
    assert (shown("overruled"), shown("reinstated")) == ((2, None, None), (1, 250, 100))

    community.lobby("copy", 0.9, "i5 i6")
    community.report("copy", 0.9, "ash", "elm")
    community.report("repeat", 0.9, "ash", "elm")
    community.report("ahead", 0, played_at="2090-01-01T00:00:00+00:00")
    community.report("rounded", 11, "7.65e+16", "i1")
    for name in "flawed", "mended":
        assert community.report(name, 11, mode="no such mode") == "held"
    mend_result(admin, received("mended"), game("mended", 11), ["mode"])
    assert shown("mended") == (1, None, None)

    community.report("edited-roster", 12, winner=None, mode="free_for_all")
    community.correct("edit", "edited-roster", **{field_of("exiles", "edited-roster-1"): 2})
    assert community.report("edited-roster", 12, mode="free_for_all") == "held"


def run_pickups(community):
    set_tier(community.actor, player("elm"), "S")
    set_trustee(community.actor, player("ash"), trusted=True)
    queues = {"rolled": ["roll", "reroll"], "balanced": ["roll"], "cleared": ["roll", "clear"], "open": []}
    for queue, steps in queues.items():
        terms = {"queue": queue, "side_size": 2, "split": "balancer" if queue == "balanced" else "tier_draft"}
        for name in "ash", "birch", "cedar", "gone":
            community.send("pickups/add", terms | {"player_id": name}, repeatable=False)
        for step in steps:
            body = {"queue": queue, "player_id": "ash", "request_id": step}
            community.send(f"pickups/{step}", body, repeatable=False)
        community.send("pickups/status", {"queue": queue})


def form_a_wave(community):
    parties = ["ash birch", "cedar", "dune", "elm", "w1", "w2", "w3", "w4", "w5", "w6 w7 w8"]
    body = {"wave_id": "wave", "mode": "dominion", "side_size": 2, "formed_at": at(22).isoformat()}
    body["tickets"] = [{"party": party.split(), "accepted": party != "w1"} for party in parties]
    first = community.send("waves", body)["lobbies"][0]
    community.report(first["match_id"], 22.3, " ".join(first["team_1"]), " ".join(first["team_2"]))
