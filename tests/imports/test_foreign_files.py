"""Options and optional columns of a file with a row for each player."""

import pytest
from django.core.management import CommandError

from ratings.models import Match, Participant
from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, T0, game, import_matches, ratings, with_file

pytestmark = pytest.mark.django_db
WITH_SCORES = "match_id,played_at,mode,player_id,team,result,team_score,score,map,duration\n"


def scored(first="250,40", second="-12,7.5", rest="Dustpool,12:34"):
    return WITH_SCORES + f"m,{T0},dominion,a,1,win,{first},{rest}\nm,{T0},dominion,b,2,loss,{second},{rest}\n"


def details():
    match = Match.objects.values_list("team_1_score", "team_2_score", "map", "duration").get()
    return (*match, *Participant.objects.order_by("team").values_list("score", flat=True))


def test_their_columns_and_words_are_read_as_ours():
    columns = "match_id=Partie played_at=Quand player_id=joueur team=Camp result=Issue mode=File"
    import_matches(
        f"Partie;Quand;Joueur;Camp;Issue;File\n1;{T0};a;0;V;4v4\n1;{T0};b;1;D;4v4\n",
        *(f"--column={pair}" for pair in columns.split()),
        *(f"--value={pair}" for pair in ["0=1", "1=2", "v=win", "D=loss", "4v4=dominion"]),
    )
    assert ratings() == pytest.approx({"a": 1078.80, "b": 921.20}, abs=0.005)


def test_columns_can_be_mapped_on_every_import():
    assert "1 new" in with_file("import_players", "Steam,Nick\n1,Ash\n", "--column", "player_id=Steam")[1]


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("--column=player=player_id", "'player' is none of our columns"),
        ("--column=player_id=Who", "no column called 'Who'"),
        ("--value=4v4=dominon", "'dominon' is no mode, side or result"),
        ("--mode=4v4", "no mode called '4v4'. Add it with add_mode"),
    ],
)
def test_a_wrong_option_is_named(option, complaint):
    with pytest.raises(CommandError, match=complaint):
        import_matches(HEADER + game("m", "a", "b"), option)


def test_a_bad_row_takes_its_whole_match_with_it():
    good = game("good", "a", "b")
    bad_cell = game("cell", "a c", "b d", MINUTE).replace("d,2,loss", "d,2,lots")
    no_id = game("lost", "a c", "b d", 2 * MINUTE).replace("lost,", ",", 1)
    said = import_matches(
        HEADER + bad_cell + good + no_id + game("twice", "a", "a", 3 * MINUTE), "--skip-bad"
    )
    assert list(Match.objects.values_list("external_id", flat=True)) == ["good"]
    assert [row for row in (5, 8, 13) if f"Row {row}, column" not in said] == []
    assert set(ratings()) == {"a", "b"}


def test_kills_and_deaths_stand_in_and_a_match_stored_without_them_is_a_duplicate():
    def with_kills(match_id, at):
        return HEADER.replace("\n", ",Kills,Deaths\n") + game(match_id, "a", "b", at).replace("\n", ",5,2\n")

    import_matches(HEADER + game("old", "a", "b"))
    assert "0 new, 1 already stored" in import_matches(with_kills("old", T0))
    import_matches(with_kills("new", MINUTE))
    assert set(Participant.objects.values_list("match__external_id", "exiles", "times_exiled")) == {
        ("old", None, None),
        ("new", 5, 2),
    }


def test_scores_fill_in_a_stored_match_and_replace_nothing():
    import_matches(HEADER + game("m", "a", "b"))
    assert "gain a score, map, duration or day: 1" in import_matches(scored())
    assert details() == (250, -12, "Dustpool", 754, 40, 7.5)
    assert "which stays: 1 (m: team_1_score and map)" in import_matches(scored("9,40", rest="Other,754"))
    assert details() == (250, -12, "Dustpool", 754, 40, 7.5)


def test_the_stated_result_stands_against_the_scores():
    assert "scores disagree with the stated result, which stands: 1 (m)" in import_matches(
        scored("0,1", "3,1")
    )
    assert Match.objects.get().winner == 1


def test_a_resent_result_fills_in_what_was_empty(server):
    body = result_body("m", "a", "b") | {"map": "Dustpool"}
    server.call("results", body)
    for line, score in zip(body["players"], (250, -12), strict=True):
        line |= {"team_score": score, "score": 3}
    answer = server.call("results", body | {"map": "Other", "duration": "12:34"})
    assert answer["status"] == "duplicate"
    assert "map" in answer["warnings"][0]
    assert details() == (250, -12, "Dustpool", 754, 3, 3)
