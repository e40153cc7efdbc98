from datetime import UTC, datetime, timedelta

from pytest import approx

from ratings.models import Player
from ratings.players import history
from tests.support import example
from tests.support.history import HEADER, command, game, import_matches
from tests.support.pages import figures_of, page_of, text_of


def test_the_player_page_explains_the_rating(example_history, staff):
    response = page_of(staff, "ash")
    page = text_of(response)
    assert "provisional 3/8" in page
    assert "1075.00 start −47.11 from results +4.04 from bonuses = 1031.93" in page
    assert "1075.00 0.56 −88.98 +1.54 1.00 −87.44 987.56" in page
    _, high, low, rating = figures_of(response)[0]["data"]
    assert (low["y"][-1], rating["y"][-1], high["y"][-1]) == approx((866.6, 1031.9, 1197.3), abs=0.06)


def test_the_record_leaves_out_custom_matches(example_history, staff):
    context = page_of(staff, "ash").context
    assert {row.mode: row[1:5] for row in context["record"]} == {
        "battle_royale": (1, 0, 1, 0),
        "dominion": (1, 0, 1, 0),
        "team_clash": (1, 1, 0, 0),
        "team_deathmatch": (1, 0, 0, 1),
    }
    assert [best.value for best in context["best_scores"]] == [10, 2, 2400]


def test_a_seed_is_shown_signal_by_signal(example_history, staff):
    command("seed_accounts", "--before", example.CUTOVER)
    page = text_of(page_of(staff, "ash"))
    # One win and one loss; impacts of 1.2101 and 1.6626; one of two rivals outlasted; full levels.
    for signal in [
        "Wins and losses 0.000 2",
        "Impact 0.436 2",
        "Battle Royale placing 0.000 1",
        "Level progress 1.000 3",
    ]:
        assert signal in page
    assert "= 1011.64" in page


def test_without_sides_a_teammate_is_someone_in_the_same_party(staff):
    rows = [("a", "x", 1), ("b", "x", 1), ("c", "y", 2), ("d", "y", 2), ("solo", "", 3), ("other", "", 4)]
    lines = (f"m,2026-01-01T12:00Z,battle_royale,{who},{party},{place}\n" for who, party, place in rows)
    import_matches("match_id,played_at,mode,player_id,party_id,placement\n" + "".join(lines))

    def teammates(name):
        page = staff.get(Player.objects.get(external_id=name).get_absolute_url())
        return [(mate.player.name, mate.together) for mate in page.context["teammates"]]

    assert (teammates("a"), teammates("solo")) == ([("b", 1)], [])


def test_teammates_are_the_twenty_most_recent(staff):
    games = [game(f"m{n}", f"a mate{n}", "rival", timedelta(hours=n)) for n in range(22)]
    import_matches(HEADER + "".join(games) + game("c", "a host", "rival", timedelta(days=9), mode="custom"))
    import_matches(
        "match_id,played_at,mode,player_id,party_id,placement\n"
        + "".join(
            f"br,2026-04-01,battle_royale,{line}\n" for line in ("a,x,1", "duo,x,1", "foe,y,2", "foe2,y,2")
        )
    )
    teammates = [mate.player.external_id for mate in page_of(staff, "a").context["teammates"]]
    assert teammates == ["duo", *(f"mate{n}" for n in range(21, 2, -1))]


def test_a_long_history_opens_on_its_latest_matches_and_still_adds_up(example_history, staff, monkeypatch):
    monkeypatch.setattr(history, "LONG_HISTORY", 3)
    monkeypatch.setattr(history, "RECENT_MATCHES", 2)
    import_matches(HEADER + game("late", "ash elm", "birch", datetime(2026, 5, 1, tzinfo=UTC)))
    import_matches(HEADER + game("later", "birch", "ash elm", datetime(2026, 5, 2, tzinfo=UTC)))
    response = page_of(staff, "ash")
    # The worked example leaves Ash at 1031.93.
    assert "1031.93 brought forward" in text_of(response)
    assert "cover their latest 2 matches" in text_of(response)
    context = response.context
    assert 1031.93 + sum(context["totals"].values()) == approx(context["current"].rating, abs=0.005)
    assert [row[:5] for row in context["record"]] == [("dominion", 2, 1, 1, 0)]
    assert [(mate.player.name, mate.together) for mate in context["teammates"]] == [("elm", 2)]

    whole = staff.get(response.request["PATH_INFO"], {"all": 1})
    assert "1075.00 start" in text_of(whole)
    assert sum(row.played for row in whole.context["record"]) == 6
