import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest import approx

from matchmaking.demo.community import ensure_community
from ratings.models import Event, Period, Player
from tests.support.events import CUP, HEADER, OPEN, act, edit, import_events, submit
from tests.support.history import command
from tests.support.pages import figures_of, listed, text_of

LISTS = ["/events/", "/events/factions/", "/events/all/", "/events/seasons/"]


def test_an_event_shows_its_raw_and_adjusted_tables(staff):
    import_events(CUP)
    text = text_of(staff.get(Event.objects.get().get_absolute_url()))
    assert "4 players, so scores are multiplied by 0.9" in text
    assert "1 a Fire 4–0–1 4.0 2 c Ice 3–0–2 3.0 3 b Fire" in text
    assert "1 c Ice 3.0 50.0 135.0 +1 2 a Fire 4.0 33.3 120.0 −1" in text


def test_the_season_table_shows_counted_and_dropped_events(staff):
    import_events("".join(f"E{wins},2026-03-01,a,Fire,{wins},0,{6 - wins},20\n" for wins in range(1, 6)))
    assert "1 a E5 200.0 E4 160.0 E3 120.0 E2 80.0 1 dropped E1 40.0 560.0" in text_of(staff.get("/events/"))


def test_totals_that_are_equal_tie_although_floats_would_differ(staff):
    # At 100/3 a win and x 0.9 or x 1.2: 30 + 90 against 120.
    import_events("A,2026-03-01,a,Fire,1,0,1,\nB,2026-03-01,a,Fire,3,0,3,\nC,2026-03-01,b,Fire,3,0,1,82\n")
    assert listed(staff.get("/events/"), lambda line: (line.place, line.points)) == [(1, 120), (1, 120)]


def test_a_search_keeps_places_and_a_download_is_the_season_shown(staff):
    import_events(CUP)
    first_half = command("export_event_points")[0]
    import_events(OPEN.replace("05-01", "09-01"))
    assert listed(staff.get("/events/"), lambda line: line.person.name) == ["e", "f"]
    assert listed(staff.get("/events/?on=2026-02-02&q=b"), lambda line: line.place) == [3]
    assert staff.get("/events/?on=2026-02-02&export=csv").getvalue().decode("utf-8-sig") == first_half


def test_factions_show_their_win_rates_and_points_per_win_for_a_period(staff):
    import_events(CUP + OPEN.replace("05-01", "09-01"))
    page = staff.get("/events/factions/?on=2026-06-30")
    # Wilson's interval for 6 of 10 is 31.3% to 83.2%.
    assert "Fire under 30 games 10 6–0–4 60.0% 31% to 83% 3.00 33.3" in text_of(page)
    [figure] = figures_of(page)
    assert figure["data"][0]["y"] == approx([0.6, 0.4])
    by_price = staff.get("/events/factions/?on=2026-06-30&sort=-points_per_win")
    assert listed(by_price, lambda faction: faction.name) == ["Ice", "Fire"]


def test_names_stay_text_in_pages_charts_and_exports(admin):
    import_events("<i>E,2026-03-01,a,<i>F,3,0,2,,=<i>N\n", header=HEADER.replace("\n", ",player_name\n"))
    submit(admin, "/events/seasons/edit/?on=2026-03-01", name="@<i>S")
    event = Event.objects.get().get_absolute_url()
    for address in [*LISTS, event, f"{event}edit/", "/audit/"]:
        markup = admin.get(address).content.decode()
        assert ("<i>" in markup, "&lt;i&gt;" in markup) == (False, True), address
    assert figures_of(admin.get("/events/factions/"))[0]["data"][0]["x"] == ["1. &lt;i&gt;F"]
    assert "'@<i>S,a,'=<i>N," in command("export_event_points")[0]


def test_empty_pages_name_the_next_step(staff):
    for address in LISTS[:3]:
        assert "An admin can enter an event" in text_of(staff.get(address))


def test_an_event_with_no_games_is_shown(staff):
    import_events("Cup,2026-03-01,a,Fire,0,0,0,\n")
    for address in [*LISTS, Event.objects.get().get_absolute_url()]:
        assert staff.get(address).status_code == 200


@pytest.mark.parametrize("query", ["on=soon", "on=9999-12-31", "q=%00"])
def test_a_bad_address_is_not_found(admin, query):
    for address in ["/events/", "/events/factions/", "/events/seasons/edit/"]:
        assert admin.get(f"{address}?{query}").status_code == 404


def test_more_events_cost_no_more_queries(admin):
    import_events(CUP)
    cup = Event.objects.get()
    event = cup.get_absolute_url()

    def query_counts():
        counts = {}
        for address in [*LISTS, event, f"{event}edit/"]:
            with CaptureQueriesContext(connection) as queries:
                assert admin.get(address, {"on": "2026-03-01"}).status_code == 200
            counts[address] = len(queries)
        return counts

    few = query_counts()
    rows = (f"E,{2026 - n % 2}-0{n}-01,p{p},F{p},{p},0,3,\n" for n in range(1, 10) for p in range(6))
    import_events("".join(rows))
    submit(admin, "/events/seasons/edit/?on=2026-03-01", patches="2026-02-15\n2026-05-01")
    act(admin, "lock", last_day="2026-02-14")
    edit(admin, cup, "d,,", "p1,,F1,1,0,1\np2,,")
    assert query_counts() == few


@pytest.mark.one_database
def test_the_demo_has_simulated_tournaments_and_a_locked_period(staff):
    ensure_community(players=30, matches=20)
    events = Event.objects.prefetch_related("results")
    assert {event.name.endswith("(simulated)") for event in events} == {True}
    for event in events:
        assert sum(result.wins - result.losses for result in event.results.all()) == 0
    assert any(listed(staff.get(Period.objects.get().season.get_absolute_url()), lambda line: line.counted))


def test_a_players_page_lists_their_events_with_those_of_an_alias(staff):
    import_events(CUP + "Later,2026-09-01,twin,Fire,1,0,1,20\n")
    command("merge_players", "a", "twin", "--reason", "One person")
    page = staff.get(Player.objects.get(external_id="a").get_absolute_url())
    # Alone at a rate of a half, a win is worth 100 / 2.5. The other is as in the event's own table.
    assert [(placing.place, placing.score.points) for placing in page.context["placings"]] == [
        (1, 40),
        (2, 120),
    ]
    assert "Fire 4–0–1 2 120.0" in text_of(page)
