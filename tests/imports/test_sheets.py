"""A sheet gives the ratings that the same matches give in our own format."""

from datetime import datetime

import pytest
from django.core.management import CommandError

from ratings.models import Match, Player
from tests.support.history import HEADER, game, import_matches, import_players, played_in_order, ratings
from tests.support.rollback import rolled_back
from tests.support.sheets import workbook

pytestmark = pytest.mark.django_db

TITLES = "played_at,team_1,team_2,winner\n"
ROWS = [
    '2026-03-01,"ash, bo","cy, di",1\n',
    '2026-03-01,"ash, bo","cy, di",2\n',
    '2026-03-01,"ash, cy","bo, di",draw\n',
    '2026-03-08,"ash, di","bo, cy",2\n',
]
OURS = (
    game("a", "ash bo", "cy di", "2026-03-01T00:00:00Z")
    + game("b", "cy di", "ash bo", "2026-03-01T00:00:01Z")
    + game("c", "ash cy", "bo di", "2026-03-01T00:00:02Z", results=("draw", "draw"))
    + game("d", "bo cy", "ash di", "2026-03-08T00:00:00Z")
)
FOREIGN = [
    "--column=played_at=Datum",
    "--column=team_1=Blau",
    "--column=team_2=Rot",
    "--column=winner=Sieger",
]


def sheet(rows, *options, titles=TITLES):
    return import_matches(titles + "".join(rows), "--mode", "dominion", *options)


def stored():
    return list(Match.objects.order_by("played_at").values_list("external_id", "played_at", "winner"))


@pytest.fixture
def expected(db):
    with rolled_back():
        import_matches(HEADER + OURS)
        return pytest.approx(ratings())


FIRST, EIGHTH = datetime.fromisoformat("2026-03-01"), datetime.fromisoformat("2026-03-08")
AS_PEOPLE_SAVE_IT = {
    "our titles": (TITLES + "".join(ROWS), []),
    "newest first": (TITLES + "".join(ROWS[::-1]), []),
    "German, with a title and other spellings": (
        "Freitagskick\n\nDatum;Blau;Rot;Sieger\n"
        '01.03.2026;ash, bo;"cy; di";Blau\n1.3.2026;ASH,Bo;"c y\ndi";rot\n'
        ";;;\n01.03.2026;ash, cy;bo, di,;Remis\n08.03.2026;ash, di;bo, cy;ROT\n",
        [*FOREIGN, "--value", "remis=draw"],
    ),
    "a column for each player, and scores": (
        "Day,Home 1,Home 2,Away 1,Away 2,H,A\n2026-03-01,ash,bo,cy,di,3,-1\n2026-03-01,ash,bo,cy,di,0,2\n"
        "2026-03-01,ash,cy,bo,di,0,0\n2026-03-08,ash,di,bo,cy,1,4\n",
        [
            f"--column={pair}"
            for pair in [
                "played_at=Day",
                "team_1=Home 1",
                "team_1=Home 2",
                "team_2=Away 1",
                "team_2=Away 2",
                "team_1_score=H",
                "team_2_score=A",
            ]
        ],
    ),
    "a workbook": (
        workbook(
            [
                ["Played at", "Team 1", "Team 2", "Winner"],
                [FIRST, "ash\nbo", "cy\ndi", 1],
                [FIRST, "ash\nbo", "cy\ndi", 2],
                [FIRST, "ash\ncy", "bo\ndi", "Tie"],
                [EIGHTH, "ash\ndi", "bo\ncy", "Team 2"],
            ]
        ),
        [],
    ),
}


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_every_form_gives_the_same_ratings_once(expected, form):
    content, options = AS_PEOPLE_SAVE_IT[form]
    assert "4 new" in import_matches(content, "--mode", "dominion", *options)
    assert ratings() == expected
    assert "0 new, 4 already stored" in import_matches(content, "--mode", "dominion", *options)
    assert ratings() == expected


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("part", [slice(1, 4), slice(2, 4), slice(0, 2), slice(0, 4, 2)])
def test_it_can_grow_at_either_end_or_in_the_middle(direction, part):
    rows = ["2026-02-01,x,y,1\n", *ROWS]
    sheet([*ROWS[part], "2026-04-01,x,y,1\n"][::direction])
    before = stored()
    sheet([*rows, "2026-04-01,x,y,1\n"][::direction])
    assert set(before) < set(stored())
    assert [winner for _, _, winner in stored()] == [1, 1, 2, 0, 2, 1]
    assert len(played_in_order("ash")) == 4


@pytest.mark.parametrize(
    "changed",
    [
        '2026-03-01,"ash, cy","bo, di",1\n',
        '2026-03-01,"ash, cy","bo, ed",draw\n',
        '2026-03-01,"ash, bo, ed","cy",1\n',
        '2026-03-02,"ash, cy","bo, di",draw\n',
        '2025-03-01,"ash, cy","bo, di",draw\n',
    ],
)
def test_a_changed_row_is_reported_and_not_counted_twice(changed):
    sheet(ROWS)
    before = stored()
    said = sheet([*ROWS[:2], changed, ROWS[3], "2026-03-15,ash,bo,1\n"])
    assert f"have changed since they were imported, and were left out: 1 (row 4 was {before[2][0]})" in said
    assert stored()[:-1] == before


def test_a_sheet_that_drops_its_oldest_rows_may_repeat_their_games():
    sheet(["2026-03-01,a,b,1\n", "2026-03-08,a,b,2\n"])
    assert "1 new, 1 already stored" in sheet(["2026-03-08,a,b,2\n", "2026-03-15,a,b,1\n"])


def test_a_result_that_is_filled_in_later_completes_its_match(expected):
    assert "Not rated (no result yet): 1" in sheet([*ROWS[:3], ROWS[3].replace(",2\n", ",\n")])
    assert "1 with the result that a stored roster lacked" in sheet(ROWS)
    assert ratings() == expected


def test_names_go_to_an_id_then_to_a_name_and_near_misses_stay_apart():
    import_players("player_id,player_name\n17,Ash Grey\nbo,Robert\n18,Bo\n19,Twin\n20,twin\n")
    said = sheet(
        ['2026-03-01,"ashgrey, BO","Kathryn, Player 1",1\n2026-03-02,"kathryn, Katrhyn",Player 2,1\n']
    )
    assert set(
        Match.objects.earliest("played_at").participants.values_list("player__external_id", flat=True)
    ) == {"17", "bo", "Kathryn", "Player 1"}
    assert "different players: Kathryn and Katrhyn. Mend" in said
    assert Player.objects.get(external_id="17").name == "Ash Grey"
    with pytest.raises(
        CommandError, match=r"Row 2, column team_1, 'TWIN': this fits several players.*19, 20"
    ):
        sheet(["2026-03-03,TWIN,bo,1\n"])


BAD = [
    '2026-03-09,"ash, bo",Ash,1,,\n',
    "2026-03-10,ash,bo,1,2,3\n",
    "2026-03-11,ash,,1,,\n",
    "soon,ash,bo,1,,\n",
    "2026-03-12,ash,bo,Blue,,\n",
]
CAUSES = [
    "Row 6, column team_1, 'ash': this player is in the match twice",
    "Row 7, column winner, '1': the scores, 2 to 3, say otherwise",
    "Row 8, column team_2, empty",
    "Row 9, column played_at",
    "Row 10, column winner, 'Blue'",
]


def test_bad_rows_are_all_named_and_can_be_left_out(expected):
    titles = "played_at,team_1,team_2,winner,team_1_score,team_2_score\n"
    with pytest.raises(CommandError) as refusal:
        sheet(ROWS + BAD, titles=titles)
    assert not Match.objects.exists()
    for said in (str(refusal.value), sheet(ROWS + BAD, "--skip-bad", titles=titles)):
        assert [cause for cause in CAUSES if cause not in said] == []
    assert ratings() == expected


def test_a_refusal_lists_the_files_columns_and_the_options_that_fit():
    with pytest.raises(CommandError) as refusal:
        import_matches('Date,Blue team,Red team,Result\n7/18/2022,"a, b","c, d",Blue\n')
    assert (
        "Its columns are Date, Blue team, Red team, Result. These options would fit: --column played_at=Date "
        "--column 'team_1=Blue team' --column 'team_2=Red team' --column winner=Result\n"
        "Give its matches a mode with --mode NAME."
    ) in str(refusal.value)


def test_a_sheets_own_ids_are_kept_and_never_replaced():
    titles = "match_id," + TITLES
    sheet(["b,2026-03-01,x,y,1\n"], titles=titles)
    sheet(["a,2026-03-01,x,y,2\n", "b,2026-03-01,x,y,1\n"], titles=titles)
    assert played_in_order("x") == ["a", "b"]
    with pytest.raises(CommandError, match="a different result is already stored"):
        sheet(["b,2026-03-01,x,y,2\n"], titles=titles)
