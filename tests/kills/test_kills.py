import csv
import io
from datetime import timedelta
from random import Random

import pytest
from django.core.management import CommandError

from ratings.models import Correction, Kill, Match, Player, Weapon
from tests.support.corrections import correct, field_of, undo
from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, T0, command, game, import_matches, with_file, work_off_jobs
from tests.support.pages import figures_of, text_of

KILLS = "match_id,killed_at,killer_id,victim_id,weapon,arms_level\n"
CAPS = {"max_gain": 10, "max_loss": 10, "penalty": 25, "win_award": 0, "default_arms_level": 5}


def kill(killer, victim, minute=0, match="m1", weapon="", level=10):
    return f"{match},{(T0 + minute * MINUTE).isoformat()},{killer},{victim},{weapon},{level}\n"


def import_kills(*rows, options=()):
    return with_file("import_kills", KILLS + "".join(rows), *options)[1]


def skills():
    rows = csv.DictReader(io.StringIO(command("export_kill_skill")[0]))
    return {row["player_id"]: int(row["skill"]) for row in rows}


def sent_kill(killer, victim, minute=1):
    at = (T0 + minute * MINUTE).isoformat()
    return {"killed_at": at, "killer_id": killer, "victim_id": victim, "arms_level": 10}


@pytest.fixture
def matches(db):
    import_matches(HEADER + game("m1", "a c", "b d") + game("m2", "e", "b", timedelta(hours=1)))


def test_identical_rows_are_separate_kills_and_the_same_file_again_changes_nothing(matches):
    assert "2 kills in 1 match: 1 new" in import_kills(kill("a", "b"), kill("a", "b"))
    assert "1 already stored" in import_kills(kill("a", "b"), kill("a", "b"))
    assert command("export_kill_skill")[0].split() == ["player_id,player_name,skill", "a,a,1042", "b,b,970"]
    assert not Correction.objects.exists()


def test_a_dry_run_writes_nothing(matches):
    assert "1 new" in import_kills(kill("a", "b"), options=["--dry-run"])
    assert not Kill.objects.exists()


def test_kills_apply_in_time_order_then_in_the_order_given(matches):
    # The second kill is by 976 of 1024: a gain of 3 and a loss of 3, each times 6.
    import_kills(kill("b", "a", 2), kill("a", "b", 1), kill("c", "d", 3), kill("d", "c", 3))
    assert skills() == {"a": 1006, "b": 994, "c": 1006, "d": 994}


def test_a_different_feed_supersedes_as_a_correction_that_can_be_undone(matches, admin):
    import_kills(kill("a", "b"))
    assert "1 different" in import_kills(kill("d", "a"))
    assert skills() == {"d": 1024, "a": 976}

    undo(admin, Correction.objects.get(kind="kills"))
    assert skills() == {"a": 1024, "b": 976}
    assert "since replaced or undone" in import_kills(kill("d", "a"))
    assert skills() == {"a": 1024, "b": 976}


def test_a_void_takes_the_kills_out_and_its_undo_puts_them_back(matches, admin):
    import_kills(kill("a", "b"), kill("e", "b", 61, "m2"))
    before = skills()
    void = correct(admin, "void", "m1")
    assert skills() == {"e": 1024, "b": 976}
    assert void.effect["kill_players"] == 3
    undo(admin, void)
    assert skills() == before


def test_merged_accounts_have_one_skill(matches, admin):
    import_kills(kill("a", "b"), kill("e", "b", 61, "m2"))
    before = skills()
    command("merge_players", "a", "e", "--reason", "One person")
    assert skills() == {"a": 1042, "b": 970}
    undo(admin, Correction.objects.get())
    assert skills() == before


def test_a_change_of_sides_turns_a_kill_into_a_team_kill(matches, admin):
    import_kills(kill("a", "b", level=5))
    correct(admin, "edit", "m1", **{field_of("team", "b"): 1})
    assert skills() == {"a": 963, "b": 1000}


def test_a_kills_own_level_beats_the_weapons_which_beats_the_default(matches, admin):
    import_kills(kill("a", "b", weapon="Staff", level=""), kill("c", "d", weapon="STAFF", level=0))
    assert (skills()["a"], skills()["c"]) == (1022, 1020)
    admin.post("/kills/settings/", CAPS | {f"weapon-{Weapon.objects.get().pk}": 10})
    assert (skills()["a"], skills()["c"]) == (1024, 1020)


def test_caps_and_the_award_apply_to_all_of_history(matches, admin):
    import_kills(kill("a", "b", 1))
    admin.post("/kills/settings/", CAPS | {"max_gain": 1, "max_loss": 0, "win_award": 50})
    assert skills() == {"a": 1056, "c": 1050, "b": 1000}
    assert "max_gain: 10 to 1" in text_of(admin.get("/audit/"))


def test_bots_deaths_with_no_killer_and_custom_matches_change_nothing(db):
    import_matches(
        HEADER.replace("\n", ",is_bot\n")
        + game("m1", "a", "b").replace("\n", ",no\n")
        + f"m1,{T0.isoformat()},dominion,bot,2,loss,yes\n"
        + game("m2", "a", "b", MINUTE, "custom").replace("\n", ",no\n")
    )
    import_kills(kill("a", "bot"), kill("bot", "a"), kill("", "a"), kill("a", "b", match="m2"))
    assert (Kill.objects.count(), skills()) == (4, {})


def test_feeds_in_any_order_give_the_skills_of_one_file(db, monkeypatch):
    monkeypatch.setattr("ratings.kills.replaying.KILLS_PER_STEP", 7)
    random, rules = Random(5), dict.fromkeys("abcd", 1000)
    import_matches(HEADER + "".join(game(f"m{n}", "a b", "c d", n * MINUTE) for n in range(6)))
    times = random.sample(range(99), 60)
    kills = [
        (at, f"m{at % 6}", *random.sample([random.choice("ab"), random.choice("cd")], 2)) for at in times
    ]
    for match in random.sample(range(6), 6):
        import_kills(*(kill(k, v, at, m) for at, m, k, v in kills if m == f"m{match}"))

    for _, _, killer, victim in sorted(kills):  # the formula as published
        k, v = rules[killer], rules[victim]
        gain = (k + v) ** 2 // k**2 if k > v else (k + v) ** 2 // v**2 * v // k
        loss = gain * (v if k > v else v + 1000) // (k + v)
        rules |= {killer: k + min(gain, 10) * 6, victim: v - min(loss, 10) * 6}
    assert skills() == rules


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (kill("a", "b", match="m9"), "match_id.*m9.*import the matches first"),
        (kill("a", "b", level=11), "arms_level.*11.*0 to 10"),
        (kill("e", "b"), "killer_id.*player or bot of the match m1"),
        (kill("a", ""), "victim_id"),
    ],
)
def test_a_bad_row_is_refused_with_its_number_and_cause(matches, row, cause):
    with pytest.raises(CommandError, match=f"(?i)row 3.*{cause}"):
        import_kills(kill("a", "b"), row)
    assert not Kill.objects.exists()


def test_kills_come_with_a_result_and_a_retry_changes_nothing(server):
    body = result_body("m", "a", "b") | {"kills": [sent_kill("a", "b"), sent_kill("a", "a bot")]}
    assert [server.call("results", body)["status"] for _ in range(2)] == ["accepted", "duplicate"]
    assert skills() == {"a": 1024, "b": 976}

    server.call("results", body | {"kills": [sent_kill("b", "a")]})
    assert (skills(), Correction.objects.get().kind) == ({"b": 1024, "a": 976}, "kills")


def test_a_bad_kill_in_a_result_names_its_field(server):
    kills = [sent_kill("a", "b") | {"arms_level": 11}]
    (warning,) = server.call("results", result_body("m", "a", "b") | {"kills": kills})["warnings"]
    assert warning.startswith("kills.0.arms_level: the kill was dropped")


def test_kills_follow_a_refiled_result(server):
    server.lobby("m1", "c", "d")
    server.lobby("m2", "a", "b")
    answer = server.call("results", result_body("m1", "a", "b") | {"kills": [sent_kill("a", "b")]})
    assert answer["status"] == "refiled"
    assert (str(Kill.objects.get().feed.match), skills()) == ("m2", {"a": 1024, "b": 976})


def test_a_held_results_kills_wait_until_it_is_filed(server):
    server.lobby("m1", "c", "d")
    answer = server.call("results", result_body("m1", "a", "b") | {"kills": [sent_kill("a", "b")]})
    assert (answer["status"], skills()) == ("held", {})
    server.lobby("m2", "a", "b")
    command("recover_results")
    work_off_jobs()
    assert skills() == {"a": 1024, "b": 976}


def test_the_pages_show_rank_rivals_and_each_kills_effect(matches, staff):
    import_kills(kill("a", "b", weapon="<b>Staff"), kill("a", "b", 1), kill("c", "d", 2, level=0))
    board = text_of(staff.get("/kills/"))
    assert "Rank Player Id Skill Percentile Kills Deaths 1 a a 1042 100%" in board
    assert "3 d d 980 33%" in board

    page = staff.get(Player.objects.get(external_id="a").get_absolute_url())
    assert "1 of 4" in text_of(page)
    assert any(trace.get("y", [])[-2:] == [1024, 1042] for f in figures_of(page) for trace in f["data"])

    feed = text_of(staff.get(Match.objects.get(external_id="m1").get_absolute_url()))
    assert all(words in feed for words in ("<b>Staff", "+24", "−24", "+18", "−6"))
