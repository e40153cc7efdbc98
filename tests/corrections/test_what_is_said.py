"""A correction's pages warn of what it leaves wrong, and own up when its amounts have moved."""

import re
from itertools import product

import pytest
from pytest import approx

from ratings.models import Correction, Player
from tests.support.corrections import decide, propose
from tests.support.game_server import result_body
from tests.support.history import import_matches, ratings
from tests.support.leagues import IN_HOUSE, league_file
from tests.support.markup import filled_in
from tests.support.pages import text_of


def test_an_edit_is_warned_of_exactly_if_its_result_and_its_score_disagree(server, admin):
    body = result_body("m", "a", "b")
    body["players"] = [line | {"team_score": 7 - 2 * line["team"]} for line in body["players"]]
    server.call("results", body)
    for winner, (score, by_score) in product([0, 1, 2], [(2, 2), (3, 0), (5, 1)]):
        if (winner, score) != (1, 5):
            page = text_of(admin.get(propose(admin, "edit", "m", winner=winner, team_1_score=score).url))
            assert (f"contradicts the score of {score} to 3" in page) == (winner != by_score)


@pytest.mark.parametrize(("later", "is_previewed_again"), [(0, False), (6, False), (6, True)])
def test_it_says_so_exactly_if_the_amounts_given_are_not_those_shown(admin, later, is_previewed_again):
    records = list(IN_HOUSE._replace(players=10).play(8 + later, 1))
    import_matches(league_file(records[:8]))
    shown = admin.get(propose(admin, "void", records[6].match_id).url)
    correction, form = Correction.objects.get(), filled_in(shown, action="apply")
    amounts = {
        Player.objects.get(pk=key).external_id: new - old for key, old, new in correction.preview["movers"]
    }
    import_matches(league_file(records))
    if is_previewed_again:
        decide(admin, correction, "preview")

    before = ratings()
    page = text_of(admin.post(f"{correction.get_absolute_url()}decide/", form, follow=True))
    given = {player: rating - before[player] for player, rating in ratings().items()}
    assert "The correction is applied." in page
    assert ("The amounts moved" in page) == bool(later)
    assert ("The amounts moved" in text_of(admin.get(correction.get_absolute_url()))) == bool(later)
    if later:
        assert is_previewed_again or f"reaches {later} more matches" in page
        said = [
            float(n.replace("−", "-")) for n in re.search(r"(\S+) was shown, and (\S+) given", page).groups()
        ]
        assert any(said == approx([amounts[player], given[player]], abs=0.006) for player in amounts)
    else:
        assert amounts == approx({player: given[player] for player in amounts}, abs=1e-5)
