from datetime import timedelta

import pytest
from django.core.management import CommandError
from pytest import approx

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.jobs.models import Job
from elefrac_admin.staff.roles import Role
from matchmaking.models import BalanceDecision, ReceivedResult
from ratings.models import Correction, Match, MatchRating, Player, PlayerRating
from tests.support import example
from tests.support.corrections import correct, decide, field_of, propose, undo
from tests.support.history import (
    HEADER,
    command,
    derived_state,
    game,
    import_matches,
    import_players,
    ledger,
    ratings,
    roster,
)
from tests.support.pages import listed, text_of
from tests.support.threads import together

DAY = timedelta(days=1)
WIN_THEN_LOSS = HEADER + game("1-win", "a", "b") + game("2-loss", "c", "a")


@pytest.fixture
def win_then_loss(db):
    import_matches(WIN_THEN_LOSS)


def test_a_void_replays_history_instead_of_subtracting(win_then_loss):
    preview, _ = command("void_match", "1-win", "--dry-run")
    assert (len(preview.splitlines()), ratings()["a"]) == (3, approx(999.47, abs=0.005))
    assert (Correction.objects.count(), Job.objects.count()) == (0, 1)

    assert command("void_match", "1-win", "--reason", "Cheating")[0] == preview
    assert ratings() == approx({"a": 921.20, "b": 1000, "c": 1078.80}, abs=0.005)
    assert MatchRating.objects.get(match__external_id="1-win").unrated == "voided"
    assert AuditEntry.objects.get(action="Applied: void a match").detail == "Cheating"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["void_match", "1-win"], "needs a --reason"),
        (["void_match", "nowhere", "--reason", "x"], "No match has the id nowhere"),
        (["merge_players", "a", "nobody", "--reason", "x"], "No player has the id nobody"),
        (["merge_players", "a", "a", "--reason", "x"], "already one account"),
        (["merge_players", "a", "b", "--reason", "x"], "played in the same match.*first 1-win"),
    ],
)
def test_a_correction_that_cannot_be_is_refused(win_then_loss, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command(*arguments)
    assert not Correction.objects.exists()


def test_corrections_outlive_a_recalculation_and_a_re_import(win_then_loss, admin):
    correct(admin, "edit", "2-loss", winner=2)
    correct(admin, "void", "1-win")
    correct(admin, "merge", "b", dropped="c")
    corrected = derived_state()
    assert "0 new, 2 already stored" in import_matches(WIN_THEN_LOSS)
    command("recalculate")
    assert derived_state() == corrected
    assert ratings() == approx({"a": 1078.80, "b": 921.20}, abs=0.005)


def test_a_merged_id_keeps_working_as_an_alias(server, admin):
    import_players("player_id,player_name,mage_rank,class_mastery\nold,Oldname,30,10\nmain,Main,,\n")
    server.lobby("before", "old", "rival")
    merge = correct(admin, "merge", "main", dropped="oldname")
    assert ratings() == {"main": 1075, "rival": 1000}

    assert server.result("before", "main", "rival") == ("accepted", "before")
    assert ["old"] in server.lobby("after", "old", "x", minute=60).values()
    assert server.result("after", "old", "x", minute=70) == ("accepted", "after")
    assert PlayerRating.objects.get(player__external_id="main").matches == 2
    assert (
        max(m.rating for party in BalanceDecision.objects.latest("pk").decision.parties for m in party) > 1075
    )
    assert listed(admin.get("/players/?q=oldname"), lambda row: row.player.name) == ["Main"]
    assert admin.get(merge.dropped.get_absolute_url()).url == merge.player.get_absolute_url()

    undo(admin, merge)
    assert dict(PlayerRating.objects.values_list("player__external_id", "matches")) == {
        "main": 1,
        "old": 1,
        "rival": 1,
        "x": 1,
    }


def test_merged_accounts_cannot_meet(win_then_loss, server, admin):
    correct(admin, "merge", "b", dropped="c")
    assert server.result("m", "b", "c") == ("held", "m")
    assert ReceivedResult.objects.get().hold == "merged"
    assert (
        server.post("lobbies", {"match_id": "n", "mode": "dominion", "parties": [["b"], ["c"]]}).status_code
        == 422
    )
    with pytest.raises(CommandError, match="two accounts that were merged"):
        import_matches(HEADER + game("o", "b", "c"))


def test_voiding_a_cheater_gives_back_exactly_what_was_lost(admin):
    import_matches(
        HEADER
        + game("early", "cheat", "a", -2 * DAY)
        + game("1", "cheat", "b")
        + game("2", "cheat", "c", DAY)
    )
    correction = correct(admin, "void_player", "cheat", since="2026-03-01", until="2026-03-02")
    import_matches(HEADER + game("reported-late", "cheat", "d"))
    assert ratings() == approx({"cheat": 1078.80, "a": 921.20, "b": 1000, "c": 1000, "d": 1000}, abs=0.005)

    single = correct(admin, "void", "1")
    undo(admin, correction)
    assert list(Match.objects.filter(voided=True)) == [Match.objects.get(external_id=single.match_id)]


def test_an_adjustment_is_a_line_in_the_ledger(admin):
    import_matches(HEADER + game("first", "a", "b") + game("second", "a", "c", 2 * DAY))
    correct(admin, "adjust", "a", points=-78.8, at="2026-03-02T12:00")
    correct(admin, "adjust", "a", points=10)

    assert ratings("--as-of", "2026-03-02T11:00")["a"] == approx(1078.80, abs=0.005)
    assert ratings("--as-of", "2026-03-02T12:00")["a"] == approx(1000, abs=0.005)
    response = admin.get(Player.objects.get(external_id="a").get_absolute_url())
    lines = [row.record for row in response.context["ledger"].page.object_list][::-1]
    assert [round(line.change) for line in lines[:2]] + [lines[3].change, lines[2].expected] == approx(
        [79, -79, 10, 0.5], abs=1e-4
    )
    assert 1000 + sum(line.change for line in lines) == approx(ratings()["a"])
    assert "−68.80 by hand" in text_of(response)


@pytest.mark.parametrize("later", ["", game("later", "b", "y", 2 * DAY)], ids=["no match", "a later match"])
def test_a_merge_and_its_undo_carry_an_adjustment_from_before_the_accounts_matches(admin, later):
    import_players("player_id\nb\n")
    import_matches(HEADER + game("first", "a", "x", DAY) + later)
    correct(admin, "adjust", "b", points=100, at="2026-03-01T12:00")
    command("merge_players", "a", "b", "--reason", "One person")
    assert ledger()["first", "x"].opponent_rating == 1100
    undo(admin, Correction.objects.get(kind="merge"))
    assert ledger()["first", "x"].opponent_rating == 1000


def test_two_edits_of_one_match_are_undone_separately(example_history, admin):
    original = derived_state()
    leaver = correct(admin, "edit", "m2", **{field_of("left", "birch"): "on"})
    only_leaver = derived_state()
    result = correct(admin, "edit", "m2", winner=1, **{field_of("exiles", "ash"): 30})
    assert "Ash exiles: 9 → 30" in text_of(admin.get(result.get_absolute_url()))

    undo(admin, result)
    assert derived_state() == only_leaver != original
    undo(admin, leaver)
    assert derived_state() == original


def test_an_edit_can_give_a_roster_its_result(admin):
    import_matches(HEADER + roster("m", "a", "b"))
    edit = correct(admin, "edit", "m", winner=2)
    assert ratings()["b"] == approx(1078.80, abs=0.005)
    undo(admin, edit)
    assert MatchRating.objects.get().unrated == "no_result"


@pytest.mark.parametrize(
    ("kind", "subject", "fields", "cause"),
    [
        ("void", "m2", {"reason": " "}, "This field is required"),
        ("edit", "m2", {}, "Nothing is changed yet"),
        ("adjust", "ash", {"points": "nan"}, "Enter a number"),
        ("adjust", "ash", {"points": 5, "at": "2200-01-01T00:00"}, "in the future"),
        ("void_player", "ash", {"since": "2020-01-01", "until": "2020-01-02"}, "no match in that range"),
        ("void_player", "ash", {"since": "2026-04-01", "until": "2026-01-02"}, "ends before it starts"),
        ("merge", "ash", {"dropped": "nobody"}, "No other player goes by nobody"),
    ],
)
def test_a_useless_proposal_is_explained(example_history, admin, kind, subject, fields, cause):
    assert cause in text_of(propose(admin, kind, subject, **fields))
    assert not Correction.objects.exists()


def test_a_preview_shows_what_applying_then_does(example_history, admin):
    command("seed_accounts", "--before", "2026-03-05")
    before = ratings()
    propose(admin, "void", "m2")
    correction = Correction.objects.get()
    assert ratings() == before
    assert "1 match changed directly, and 2 later as a consequence. 4 players would move" in text_of(
        admin.get(correction.get_absolute_url())
    )

    promised = {
        Player.objects.get(pk=key).external_id: after for key, _, after in correction.preview["movers"]
    }
    decide(admin, correction, "apply")
    assert ratings() == approx(promised)


def test_two_admins_applying_at_once_apply_it_once(transactional_db, win_then_loss, client_for):
    admins = [client_for(Role.ADMIN) for _ in range(2)]
    propose(admins[0], "adjust", "b", points=10)
    together(*(lambda admin=admin: decide(admin, Correction.objects.get(), "apply") for admin in admins))
    assert AuditEntry.objects.filter(action__startswith="Applied").count() == 1
    assert ratings()["b"] == approx(931.20, abs=0.005)


def test_moderators_propose_and_only_admins_apply(example_history, client_for, admin):
    moderator = client_for(Role.MODERATOR)
    propose(moderator, "void", "m2")
    correction = Correction.objects.get()
    assert decide(moderator, correction, "apply").status_code == 403
    assert ratings() == approx(example.FINAL_RATINGS, abs=1e-4)

    decide(admin, correction, "apply")
    decide(moderator, correction, "preview")
    assert decide(moderator, correction, "undo", reason="x").status_code == 403
    assert "needs a reason" in text_of(decide(admin, correction, "undo"))

    propose(admin, "void", "m3")
    assert decide(moderator, Correction.objects.latest("pk"), "reject").status_code == 403
    assert "Rejected" in text_of(decide(admin, Correction.objects.latest("pk"), "reject"))


def test_a_corrected_result_cannot_be_replaced_from_the_inbox(server, admin):
    server.result("m", "a", "b")
    server.result("m", "b", "a")
    correct(admin, "void", "m")
    key = ReceivedResult.objects.get(status="held").pk
    answer = admin.post("/inbox/act/", {"action": f"file:{key}", f"target-{key}": "under:m"}, follow=True)
    assert "applies to m. Undo it first." in text_of(answer)


def test_a_result_for_an_edited_roster_waits_until_the_edit_is_undone(server, admin):
    server.result("m", "a", "b", mode="custom", results=(None, None))
    edit = correct(admin, "edit", "m", **{field_of("left", "a"): "on"})
    assert server.result("m", "a", "b", mode="custom") == ("held", "m")
    undo(admin, edit)


def test_an_edit_cannot_put_everyone_on_one_side(win_then_loss, admin):
    assert "everyone on one side" in text_of(propose(admin, "edit", "1-win", **{field_of("team", "b"): 1}))
    assert not Correction.objects.exists()


def test_a_smurf_can_be_merged_into_the_main_account(win_then_loss, admin):
    merge = correct(admin, "merge", "c", dropped="b", keep="other")
    assert (merge.player.external_id, merge.dropped.external_id) == ("b", "c")
