"""Each complaint gets its own reply, which tells what happened to the thing complained of."""

import re
from itertools import combinations

import pytest

from matchmaking.models import Case, ReceivedResult
from ratings.models import Match, Player
from tests.support.corrections import correct, field_of, undo
from tests.support.game_server import result_body
from tests.support.markup import filled_in
from tests.support.pages import text_of
from tests.support.rollback import rolled_back

TOPICS = {"leaving": "leave before the end", "wrong_result": "Its result", "unfair_teams": "A player left"}


@pytest.fixture
def played(server):
    body = result_body("m", "a b", "c d")
    for line in body["players"]:
        line |= {"team_score": 5 if line["team"] == 1 else 3, "left": line["player_id"] == "b"}
    server.call("results", body)


def complain(admin, category, player="c"):
    sent = {"category": category, "text": "Look", "complainant": Player.objects.get(external_id=player).pk}
    admin.post(f"/cases/new/{Match.objects.get().pk}/", sent)


def page(admin):
    return admin.get(Case.objects.get().get_absolute_url())


def replies(admin):
    boxes = re.findall(
        r"Reply to (.+?)\s*</label>\s*<textarea.*?>(.*?)</textarea>", page(admin).content.decode()
    )
    assert not any(re.search(r"\d", text.replace("&#x27;", "'")) for _, text in boxes)
    return dict(boxes)


@pytest.mark.parametrize("kinds", list(combinations(TOPICS, 2)))
def test_each_complainant_is_answered_about_their_own_complaint(played, admin, kinds):
    for player, kind in zip("cd", kinds, strict=True):
        complain(admin, kind, player)
    for player, kind in zip("cd", kinds, strict=True):
        assert [topic for topic, words in TOPICS.items() if words in replies(admin)[player]] == [kind]


def test_a_complaint_of_another_kind_gets_no_claim_about_the_teams(server, admin):
    server.result("m", "a b", "c d")
    complain(admin, "other")
    (answer,) = page(admin).context["answers"]
    assert not re.search("team|split|even|sides", f"{answer.question} {answer.finding} {replies(admin)['c']}")


def test_a_result_is_called_corrected_only_if_an_edit_changed_it(played, admin):
    complain(admin, "wrong_result")
    edits = {
        "map": {"map": "Docks"},
        "stat": {field_of("exiles", "a"): 7},
        "score": {"team_1_score": 4},
        "winner": {"winner": 2},
    }
    for chosen in [*combinations(edits, 1), ("map", "score"), ("score", "winner")]:
        with rolled_back():
            for name in chosen:
                correct(admin, "edit", "m", **edits[name])
            reply = replies(admin)["c"]
            assert ("result was wrong" in reply) == ("winner" in chosen)
            assert ("score was wrong" in reply) == ("score" in chosen and "winner" not in chosen)
            assert ("as it was reported" in reply) == {"score", "winner"}.isdisjoint(chosen)


def test_an_edit_names_who_made_it_and_answers_only_those_who_complained_before_it(played, admin):
    complain(admin, "wrong_result")
    edit = correct(admin, "edit", "m", winner=2)
    complain(admin, "wrong_result", "a")
    text, said = text_of(page(admin)), replies(admin)
    assert "EU 1 reported a win for side 1" in text
    assert "admin changed the result from Side 1 won to Side 2 won" in text
    assert ("we have corrected it" in said["c"], "we have corrected it" in said["a"]) == (True, False)
    of_the_score = correct(admin, "edit", "m", team_1_score=1)
    assert ("result was wrong" in replies(admin)["a"], "score was wrong" in replies(admin)["a"]) == (
        False,
        True,
    )
    undo(admin, of_the_score)
    undo(admin, edit)
    assert "as it was reported" in replies(admin)["c and a"]


def test_the_true_result_filed_from_the_inbox_is_a_correction(server, admin):
    server.result("m", "a", "c")
    complain(admin, "wrong_result")
    server.result("m", "a", "c", results=("loss", "win"))
    held = ReceivedResult.objects.get(status="held").pk
    admin.post("/inbox/act/", {"action": f"file:{held}", f"target-{held}": "under:m"})
    assert Match.objects.get().winner == 2
    assert "we have corrected it" in replies(admin)["c"]
    assert "admin filed a win for side 2 in its place, as EU 1 reported it" in text_of(page(admin))
    admin.post("/inbox/act/", {"action": f"undo:{held}"})
    assert "as it was reported" in replies(admin)["c"]


def test_a_mended_winner_is_not_put_in_the_servers_mouth(server, admin):
    server.result("m", "a", "c", results=("win", "win"))
    address = f"/inbox/results/{ReceivedResult.objects.get().pk}/mend/"
    admin.post(address, filled_in(admin.get(address)) | {"players.0.result": "loss"})
    complain(admin, "wrong_result", "a")
    text = text_of(page(admin))
    assert "admin mended that report to a win for side 2" in text
    assert not re.search("EU 1 (also )?reported a win", text)
    assert "as it was reported" not in replies(admin)["a"]


def test_every_complainant_hears_of_a_void_once(played, admin):
    for player, kind in zip("acd", TOPICS, strict=True):
        complain(admin, kind, player)
    correct(admin, "void", "m")
    assert {text.count("We have cancelled it") for text in replies(admin).values()} == {1}
