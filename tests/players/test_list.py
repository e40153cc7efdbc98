import pytest

from ratings.models import PlayerRating
from tests.support.history import import_matches, import_players
from tests.support.pages import listed, page_of, text_of


def players(client, query):
    return listed(client.get(f"/players/?{query}"), lambda row: row.player.external_id)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", ["dune", "cedar", "ash", "birch"]),
        ("sort=rating", ["birch", "ash", "cedar", "dune"]),
        ("sort=matches&max_rating=2000&min_rating=1050", ["dune", "cedar"]),
        ("sort=nonsense&page=99&q=IRC", ["birch"]),
        ("max_matches=2", ["dune"]),
        ("max_rd=100", []),
        ("provisional=no", []),
        (
            "provisional=yes&min_matches=3&played_since=2026-04-06&played_until=2026-04-06",
            ["cedar", "ash", "birch"],
        ),
        ("played_since=2026-04-07", []),
        ("min_rating=high", []),
    ],
)
def test_the_list_filters_and_sorts(example_history, staff, query, found):
    assert players(staff, query) == found


def test_players_who_never_played_sort_last_either_way(example_history, staff):
    import_players("player_id\nidle\n")
    assert players(staff, "sort=last_played")[-1] == players(staff, "sort=-last_played")[-1] == "idle"


def test_a_renamed_player_is_one_player_found_by_either_name(staff):
    named = "match_id,played_at,mode,player_id,player_name,team,result\n"
    named += "{0},2026-03-0{0},dominion,a,{1},1,win\n{0},2026-03-0{0},dominion,b,,2,loss\n"
    import_matches(named.format(2, "Newname"))
    import_matches(named.format(1, "Élan"))
    assert players(staff, "q=éLAN") == players(staff, "q=newn") == ["a"]
    assert "Newname provisional 2/8 a · also known as Élan" in text_of(page_of(staff, "a"))
    assert "Newname" in text_of(staff.get("/search/?q=élan"))


def test_the_csv_holds_the_filtered_list(example_history, staff):
    lines = staff.get("/players/?min_rating=1050&export=csv").getvalue().decode("utf-8-sig").splitlines()
    assert lines[0] == "player_name,player_id,rating,rd,matches,provisional,last_played"
    assert [line[:20] for line in lines[1:]] == ["Dune,dune,1084.87760", "Cedar,cedar,1056.146"]


@pytest.mark.parametrize("is_long", [False, True])
def test_names_sort_alike_in_any_letter_case(staff, monkeypatch, is_long):
    monkeypatch.setattr("elefrac_admin.web.paging.Window.goes_on", is_long)
    import_players("player_id,player_name\n3,Cleo\n5,Борис\n1,ash\n4,анна\n2,BIRCH\n")
    assert players(staff, "sort=player_name") == ["1", "2", "3", "4", "5"]
    assert players(staff, "sort=-player_name") == ["5", "4", "3", "2", "1"]


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("min_rating=1200", "1200 1200 1200 1201 1202"),
        ("max_rating=1200", "1199 1200 1200 1200"),
        ("min_rating=1201&max_rating=1201", "1201"),
        ("min_rating=1200.2&max_rating=1202.9", "1201 1202"),
        ("min_rating=-1e999999&max_rating=1199", "1199"),
    ],
)
def test_a_filter_goes_by_the_rating_that_is_shown(staff, query, shown):
    ratings = [1199.49, 1199.5, 1200.4, 1200.5, 1200.51, 1201.5]
    import_players("player_id\n" + "\n".join(f"p{rating}" for rating in ratings))
    for rating in ratings:
        PlayerRating.objects.filter(player__external_id=f"p{rating}").update(rating=rating)

    rows = staff.get(f"/players/?sort=rating&{query}").context["table"].page.object_list

    assert [row.get_cell("rating") for row in rows] == shown.split()
