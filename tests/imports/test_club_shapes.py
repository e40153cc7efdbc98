"""Each shape that clubs keep gives the games that a person reads in it, or a question."""

import pytest
from django.core.management import CommandError

from matchmaking.core.scores import read_final_score
from ratings.models import Match, Player
from tests.support.history import HEADER, game, import_matches, ratings
from tests.support.rollback import rolled_back
from tests.support.sheets import games, guess, sheet, workbook

pytestmark = pytest.mark.django_db

TITLES = "played_at,team_1,team_2,winner\n"
THREE = ["Ada Cy > Bo Di", "Cy Di > Ada Bo", "Ada Di > Bo Cy"]


@pytest.mark.parametrize(
    ("cell", "winner", "scores"),
    [
        ("2:0", 1, (2, 0)),
        ("2-0", 1, (2, 0)),
        ("1-0", 1, (1, 0)),
        ("0-1", 2, (0, 1)),
        ("1:2", 2, (1, 2)),
        ("½-½", 0, (0.5, 0.5)),
        ("2.0", 2, (None, None)),
        ("bo", 2, (None, None)),
    ],
)
def test_a_winners_cell_counts_only_as_a_whole(cell, winner, scores):
    sheet(f"{TITLES}2026-01-05,Ada,Bo,{cell}\n")
    assert Match.objects.values_list("winner", "team_1_score", "team_2_score").get() == (winner, *scores)


@pytest.mark.parametrize("cell", ["2/0", "2 0", "Cy", "1-"])
def test_any_other_winner_is_refused(cell):
    with pytest.raises(CommandError, match="Row 2, column winner"):
        sheet(f"{TITLES}2026-01-05,Ada,Bo,{cell}\n")


def test_a_winner_is_a_player_where_players_have_numbers():
    sheet(f"{TITLES}2026-01-05,2,5,2\n2026-01-06,1,5,5\n2026-01-07,5,1,1\n")
    assert games() == ["2 > 5", "5 > 1", "1 > 5"]


def test_winners_of_0_and_1_are_a_question_unless_the_title_names_a_side():
    rows = "2026-01-05,Ada,Bo,0\n2026-01-06,Ada,Bo,1\n"
    with pytest.raises(CommandError, match="--value 0=1 --value 1=2"):
        guess(TITLES + rows, "--skip-bad")
    guess("Date,Blue,Red,Red won\n" + rows)
    assert games() == ["Ada > Bo", "Bo > Ada"]


@pytest.mark.parametrize(
    "listed", ["{} & {}", "{}/{}", "{} + {}", "[{}|{}]", "{} and {}", "\"['{}', '{}']\"", '"{}, {}"']
)
@pytest.mark.parametrize("rows", [1, 3])
def test_names_may_stand_between_other_marks(listed, rows):
    pairs = [[listed.format(*side.split()) for side in each.split(" > ")] for each in THREE[:rows]]
    said = sheet(TITLES + "".join(f"2026-01-0{5 + n},{a},{b},1\n" for n, (a, b) in enumerate(pairs)))
    assert games() == THREE[:rows]
    assert "Ada and Cy beat Bo and Di, on 5 January 2026" in said


def test_a_mark_inside_one_name_parts_nothing():
    sheet(f'{TITLES}2026-01-05,"AC/DC, Cy","R&D, Di",1\n2026-01-06,"R&D, Cy","AC/DC, Di",1\n')
    assert games() == ["AC/DC Cy > Di R&D", "Cy R&D > AC/DC Di"]


def test_singles_and_doubles_may_share_a_sheet():
    sheet(f"{TITLES}2026-01-05,Ada,Bo,1\n2026-01-06,Cy,Di,1\n2026-01-07,Ada & Cy,Bo & Di,1\n")
    assert games()[-1] == "Ada Cy > Bo Di"


@pytest.mark.parametrize(
    ("sides", "separator", "apart"),
    [
        ('"Keller, Anna","Meier, Jan"', ",", "Anna Keller > Jan Meier"),
        ("Owls | Ada,Owls | Bo", "|", None),
    ],
)
def test_cells_that_can_be_read_both_ways_are_a_question(sides, separator, apart):
    content = f"{TITLES}2026-01-05,{sides},1\n"
    with pytest.raises(CommandError, match=f"one player, or several.*--names-between '.?{separator}'"):
        sheet(content, "--skip-bad")
    if apart:
        with rolled_back():
            sheet(content, "--names-between", separator)
            assert games() == [apart]
    sheet(content, "--names-between", "none")
    assert Player.objects.count() == 2
    assert "0 new, 1 already stored" in sheet(content)


def test_one_player_may_fill_two_positions_of_one_side_but_not_of_both():
    said = guess("WO,WD,LO,LD,Date\nAda,Ada,Bo,Di,2026-01-05\nAda,Bo,Bo,Di,2026-01-06\n", "--skip-bad")
    assert games() == ["Ada > Bo Di"]
    assert "Row 3, column winners, 'Bo': this player is in the match twice" in said


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("3:1", (3, 1)),
        ("3 – 11", (3, 11)),
        ("03:01:00", (3, 1)),
        ("6-4 3-6 7-5", (2, 1)),
        ("6-7(5), 4-6", (0, 2)),
        ("3:1 (0:1)", (3, 1)),
        ("2026-03-01", None),
        ("6-4 ret.", None),
        ("3", None),
    ],
)
def test_a_score_in_one_cell(text, scores):
    assert read_final_score(text) == scores


SHAPES = {
    "winners and losers": "Date,Winner 1,Winner 2,Loser 1,Loser 2\n"
    "2026-01-05,Ada,Cy,Bo,Di\n2026-01-06,Cy,Di,Ada,Bo\n2026-01-07,Ada,Di,Bo,Cy\n",
    "a score in one cell": "When;Home;Away;Result\n"
    "5.1.2026;Ada/Cy;Bo/Di;3:1\n6.1.2026;Ada/Bo;Cy/Di;0:2\n7.1.2026;Ada/Di;Bo/Cy;6-4 3-6 7-5\n",
    "a column for each set": "Day,Pair A,Pair B,Set 1,Set 2,Set 3\n2026-01-05,Ada + Cy,Bo + Di,6-4,6-0,\n"
    "2026-01-06,Ada + Bo,Cy + Di,6-0,5-7,6-7\n2026-01-07,Ada + Di,Bo + Cy,6-1,6-2,\n",
    "a winner, and the winner's score first": "Day,One,Other,Winner,Final score\n"
    "2026-01-05,Ada & Cy,Bo & Di,Ada & Cy,3-1\n2026-01-06,Ada & Bo,Cy & Di,Cy & Di,3-0\n"
    "2026-01-07,Ada & Di,Bo & Cy,Ada & Di,3-2\n",
    "titles in no known language": "Päivä,Yksi,Kaksi,Kolme,Neljä,Maalit,Päästetyt\n"
    "2026-01-05,Ada,Cy,Bo,Di,3,1\n2026-01-06,Bo,Ada,Di,Cy,0,2\n2026-01-07,Di,Ada,Cy,Bo,5,4\n",
    "sides in alternate columns": "date,front_red,front_blue,back_red,back_blue,blue_goals,red_goals\n"
    "2026-01-05,Ada,Bo,Cy,Di,1,3\n2026-01-06,Bo,Di,Ada,Cy,2,0\n2026-01-07,Di,Cy,Ada,Bo,4,5\n",
}
for name, titles, outcomes in [
    ("a result but no side", "W/L", ("W", "L")),
    ("a margin but no side", "Lead", ("2", "-2")),
    ("points for and against", "Points for,Points against", ("3,1", "1,3")),
]:
    SHAPES[name] = f"Who,Round,Date,{titles}\n" + "".join(
        f"{player},{n},2026-01-0{5 + n},{outcome}\n"
        for n, each in enumerate(THREE)
        for side, outcome in zip(each.split(" > "), outcomes, strict=True)
        for player in side.split()
    )
SHAPES["one title merged over each side"] = workbook(
    [
        ["Date", "Winners", None, "Losers", None],
        *([f"2026-01-0{5 + n}", *each.replace(">", "").split()] for n, each in enumerate(THREE)),
    ],
    merged=["B1:C1", "D1:E1"],
)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_is_guessed_and_rated_as_our_own_format(shape):
    with rolled_back():
        rows = (game(n, *each.split(" > "), f"2026-01-0{5 + n}T00:00:00Z") for n, each in enumerate(THREE))
        import_matches(HEADER + "".join(rows))
        expected = ratings()
    said = guess(SHAPES[shape])
    assert games() == THREE
    assert ratings() == pytest.approx(expected)
    assert "Ada and Cy beat Bo and Di" in said
    assert "0 new, 3 already stored" in guess(SHAPES[shape])


def test_the_options_that_a_guess_prints_do_the_same():
    content = SHAPES["a score in one cell"]
    with rolled_back():
        said = guess(content)
    assert (
        "--column played_at=When --column team_1=Home --column team_2=Away --column final_score=Result"
        in said
    )
    assert "Ada and Cy beat Bo and Di, 3-1, on 5 January 2026" in said


def test_players_are_told_from_what_they_played_with():
    people, decks = ["Ada", "Bo", "Cy"], ["Elves", "Orcs", "Imps", "Bats"]
    rows = [
        f"2026-01-{n + 1:02},{decks[n % 4]},{decks[n % 3]},{people[n % 3]},{people[n % 3 - 1]},1"
        for n in range(12)
    ]
    guess("\n".join(["Date,Deck 1,Deck 2,Player 1,Player 2,Winner", *rows]))
    assert games()[:2] == ["Ada > Cy", "Bo > Ada"]


@pytest.mark.parametrize(
    ("content", "unclear"),
    [
        ("Date,Weather,Visitors\n2026-01-05,rain,3\n", "who played"),
        ("Date,Home,Away\n2026-01-05,Ada,Bo\n", "who won"),
        (
            "Date,Mate,Rival 1,Rival 2,Result\n" + "2026-01-05,Ada,Bo,Cy,W\n2026-01-06,Bo,Cy,Ada,L\n" * 5,
            "who played",
        ),
    ],
)
def test_a_guess_refuses_what_it_cannot_tell(content, unclear):
    with pytest.raises(CommandError, match=f"not clear {unclear}"):
        guess(content)


def test_a_draw_column_and_both_scores_go_with_winners_and_losers():
    titles = "played_at,winners,losers,draw,winner_score,loser_score\n"
    sheet(f"{titles}2026-01-05,Ada,Bo,0,3,1\n2026-01-06,Bo,Ada,1,2,2\n")
    assert games() == ["Ada > Bo", "Bo = Ada"]
    with pytest.raises(CommandError, match="the scores, 1 to 3, say otherwise"):
        sheet(f"{titles}2026-01-07,Ada,Bo,0,1,3\n")


def test_rows_that_disagree_on_the_margin_go_by_the_most_and_are_counted():
    margins = {"m1": [2, 1, -2, -2], "m2": [-1, 0, 1, 1], "m3": [1, 1, 1, 1], "m4": [0, 0, 0, 0]}
    said = sheet(
        "match_id,played_at,player_id,team,margin\n"
        + "".join(
            f"{match},2026-01-05,{player},{team},{margin}\n"
            for match, own in margins.items()
            for player, team, margin in zip(["Ada", "Cy", "Bo", "Di"], "1122", own, strict=True)
        )
    )
    assert list(Match.objects.order_by("external_id").values_list("winner", flat=True)) == [1, 2, None, 0]
    assert "disagree on the margin: 3, such as in row 2" in said
    assert "the result that most rows show: 1, such as in row 6" in said
    assert "that the match has no result: 1, such as in row 10" in said


def test_a_draw_with_no_sides_is_refused_with_its_cause():
    rows = "".join(f"m,2026-01-05,{player},draw\n" for player in "abcd")
    with pytest.raises(CommandError, match="a draw does not show who was on which side"):
        sheet(f"match_id,played_at,player_id,result\n{rows}")


def test_a_club_in_which_nobody_plays_twice_is_a_question():
    content = TITLES + "".join(f"2026-01-05,Ada{n} Cy{n},Bo{n} Di{n},1\n" for n in range(10))
    with pytest.raises(CommandError, match=r"almost nobody plays twice.*Ada0 Cy0 beat Bo0 Di0"):
        sheet(content)
    assert not Player.objects.exists()
    assert "10 new" in sheet(content, "--as-read")


@pytest.mark.parametrize(
    ("titles", "row"),
    [("winners,losers", "{1},{2}\n"), ("match_id,player_id,result", "{0},{1},w\n{0},{2},l\n")],
)
def test_rows_with_no_dates_keep_their_order_as_the_file_grows(titles, row):
    import_matches(HEADER + game("dated", "Ed", "Flo", "1971-01-02T00:00:00Z"))
    rows = [
        row.format(*each)
        for each in [("z", "Ada", "Bo"), ("y", "Bo", "Cy"), ("x", "Bo", "Cy"), ("w", "Cy", "Ada")]
    ]
    with pytest.raises(CommandError, match="--in-order"):
        sheet(f"{titles}\n{rows[1]}")
    assert "on an unknown date" in sheet(f"{titles}\n{rows[1]}", "--in-order")
    assert "3 new, 1 already stored" in sheet(f"{titles}\n{''.join(rows)}", "--in-order")
    assert games() == ["Ada > Bo", "Bo > Cy", "Bo > Cy", "Cy > Ada", "Ed > Flo"]


def test_a_player_who_is_called_like_a_result_stays_a_player():
    guess(f"{TITLES}2026-01-05,Even,Bo,Even\n2026-01-06,Bo,Even,Bo\n2026-01-07,Cy,Bo,Draw\n")
    assert games() == ["Even > Bo", "Bo > Even", "Cy = Bo"]


def test_the_players_of_a_league_night_are_told_from_their_clubs():
    rows = (
        f"2026-01-05,{'Owls,Foxes' if n % 2 else 'Foxes,Owls'},4,5,w{n % 3},l{n % 4}\n" for n in range(12)
    )
    guess("date,home,away,home_score,away_score,winner_name,loser_name\n" + "".join(rows))
    assert games()[:2] == ["w0 > l0", "w1 > l1"]
    assert not Match.objects.filter(team_1_score__isnull=False).exists()


@pytest.mark.parametrize(
    ("titles", "row", "first_game"),
    [
        ("Offense 1,Offense 2,Defense 1,Defense 2,Score", "{},{},{},{},3-1", "Ada Cy > Bo Di"),
        (
            "Team 1 Attack,Team 2 Attack,Team 1 Defence,Team 2 Defence,Score",
            "{},{},{},{},3-1",
            "Ada Cy > Bo Di",
        ),
        ("Player,Opponent,Partner,Opponent partner,Result", "{},{},{},{},W", "Ada Cy > Bo Di"),
        ("Player 1,Player 2,Referee,Scorer,Score", "{},{},{},{},3-1", "Ada > Bo"),
        ("Winner,Loser,Referee,Time won", "{},{},{},12:30", "Ada > Bo"),
        ("Player 1,Player 2,Winner,Loser", "{0},{1},{1},{0}", "Bo > Ada"),
        ("Away,Home,Score", "{},{},3-1", "Bo > Ada"),
        ("Black,White,Result", "{},{},1-0", "Bo > Ada"),
        ("Home,Away,Result", "{},{},A", "Bo > Ada"),
    ],
)
@pytest.mark.parametrize("rows", [3, 12])
def test_a_guess_follows_what_the_titles_say(titles, row, first_game, rows):
    people = ["Ada", "Bo", "Cy", "Di", "Ed"] * 4
    guess(
        f"Date,{titles}\n" + "".join(f"2026-01-{n + 1:02},{row.format(*people[n:])}\n" for n in range(rows))
    )
    assert (games()[0], len(games())) == (first_game, rows)
    assert not Match.objects.filter(team_1_score=30).exists()


def test_any_two_numbers_are_not_scores():
    with pytest.raises(CommandError, match="not clear who won"):
        guess("Date,Player 1,Player 2,Court,Week\n2026-01-05,Ada,Bo,2,1\n")


def test_a_row_for_each_side_of_every_game_is_a_question():
    rows = "2026-01-05,Ada,Bo,W\n2026-01-05,Bo,Ada,L\n2026-01-06,Cy,Bo,W\n2026-01-06,Bo,Cy,L\n"
    with pytest.raises(CommandError, match="listed twice, once for each side"):
        guess(f"Date,Player,Opponent,Result\n{rows}")


@pytest.mark.parametrize(
    ("sides", "players"),
    [
        ('"Keller, Anna / Roth, Carl","Meier, Jan / Lang, Udo"', 4),
        ('"Keller, Anna; Roth, Carl","Meier, Jan; Lang, Udo"', 4),
        ('"John Doe, Jr.",Bo', 2),
        ("Ada And Cy,Bo And Di", 4),
        ("Ada - Cy,Bo - Di", 4),
    ],
)
def test_other_ways_to_list_names(sides, players):
    sheet(f"{TITLES}2026-01-05,{sides},1\n")
    assert Player.objects.count() == players


@pytest.mark.parametrize("doubles", ["Ada/Cy,Bo/Di", "Gus & Hal,Ida & Jo"])
def test_a_few_doubles_of_strangers_among_singles_are_a_question(doubles):
    with pytest.raises(CommandError, match="one player, or several"):
        sheet(f"{TITLES}2026-01-05,Ada,Bo,1\n2026-01-06,Ada,Ed,1\n2026-01-07,{doubles},1\n")


def test_a_game_that_was_not_tracked_is_guessed_to_have_no_result():
    said = guess("Date,Blue,Red,Result\n2026-01-05,Ada,Bo,Red\n2026-01-06,Ada,Bo,Not tracked\n")
    assert "2 new" in said
    assert games() == ["Bo > Ada"]
