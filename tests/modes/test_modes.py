"""An added mode works wherever one of the game's team modes does."""

import pytest
from django.core.management import CommandError
from django.db.models import Sum
from pytest import approx

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.reporting import unobserved
from elefrac_admin.jobs.runner import run_here
from matchmaking.models import HealthCell
from ratings.models import AddedMode
from tests.support.erasure import columns_holding, erase
from tests.support.history import (
    HEADER,
    MINUTE,
    command,
    game,
    import_matches,
    import_players,
    ratings,
    work_off_jobs,
)
from tests.support.lab import switch_to
from tests.support.pages import listed, text_of
from tests.support.rollback import rolled_back

pytestmark = pytest.mark.django_db


def history(mode):
    return HEADER + game("1", "a b", "c d", mode=mode) + game("2", "a c", "b d", MINUTE, mode=mode)


@pytest.mark.parametrize("rules", ["published", "team_skill"])
def test_it_is_rated_like_dominion(rules):
    switch_to(rules)
    with rolled_back():
        import_matches(history("dominion"))
        expected = ratings()
    assert command("add_mode", "Capture the Flag")[0].strip() == "capture_the_flag"
    import_matches(history("CAPTURE THE FLAG"))
    assert ratings() == approx(expected)
    assert ratings("--mode", "capture_the_flag") == approx(expected)


def test_it_reaches_the_api_the_filters_and_health(server, staff):
    assert server.result("early", "a", "b", mode="4v4")[0] == "held"
    command("add_mode", "4v4")
    command("add_mode", "Scrim", "--unbalanced")
    assert server.lobby("m", "a", "b", mode="4v4")["team_1"]
    assert not server.lobby("s", "c", "d", mode="scrim")["team_1"]
    assert server.result("m", "a", "b", minute=16, mode="4v4") == ("accepted", "m")
    import_matches(HEADER + game("other", "x", "y"))
    assert listed(staff.get("/matches/?mode=4v4"), str) == ["m"]
    run_here("analyse", {}, "", unobserved)
    by_mode = HealthCell.objects.filter(is_stretch=False).values_list("mode").annotate(Sum("matches"))
    assert dict(by_mode) == {"": 2, "4v4": 1, "dominion": 1}
    assert '<option value="4v4" selected>' in staff.get("/health/?mode=4v4").content.decode()


def test_an_unknown_mode_says_how_to_add_or_map_it():
    with pytest.raises(CommandError, match="add it with add_mode or --add-mode NAME, or map it with --value"):
        import_matches(history("4v4"))
    import_matches(history("4v4"), "--add-mode", "4v4", "--dry-run")
    assert not AddedMode.objects.exists()


def test_keys_are_short_and_distinct_and_the_games_modes_stay():
    keys = [command("add_mode", f"A very long name for a mode {n}")[0].strip() for n in (1, 2, 1)]
    assert keys == ["a_very_long_name_for", "a_very_long_name_f_2", "a_very_long_name_for"]
    with pytest.raises(CommandError, match="already"):
        command("add_mode", "Team Clash")


def test_changing_whether_it_is_rated_is_previewed_and_recalculates(admin):
    admin.post("/settings/modes/new/", {"name": "Scrim", "is_balanced": "on"})
    import_matches(HEADER + game("m", "a", "b", mode="scrim"))
    for rated, expected in (("yes", 1078.80), ("no", 1000)):
        before = ratings()
        admin.post(f"/settings/modes/{AddedMode.objects.get().pk}/", {"rated": rated})
        work_off_jobs()
        assert ratings() == before
        admin.post(f"/jobs/{Job.objects.filter(is_preview=True).latest('pk').pk}/apply/")
        work_off_jobs()
        assert ratings()["a"] == approx(expected, abs=0.005)
        command("verify")


def test_the_site_takes_a_name_and_words_for_the_stats(admin):
    import_matches(HEADER.replace("\n", ",kills\n") + game("m", "a", "b").replace("\n", ",3\n"))
    admin.post("/settings/", {"name": "Friday <Kick>", "exiles": "Goals"})
    page = text_of(admin.get(listed(admin.get("/matches/"), lambda match: match.get_absolute_url())[0]))
    assert "Friday <Kick>" in page
    assert "Goals" in page
    assert "Exiles" not in page


def edit(admin, key, **fields):
    return admin.post(f"/settings/modes/{AddedMode.objects.get(key=key).pk}/edit/", fields, follow=True)


def test_a_renamed_mode_is_still_known_by_its_old_names(admin, server):
    import_matches(history("4v4"), "--add-mode", "4v4", "--add-mode", "Duel")
    for name in "Fours", "Squads":
        edit(admin, "4v4", name=name)
    assert "Squads" in text_of(admin.get("/matches/"))
    assert "0 new, 2 already stored" in import_matches(history("fours"), "--add-mode", "Fours")
    assert server.result("m", "a", "b", mode="Fours") == ("accepted", "m")
    for taken in "Fours", "Dominion":
        assert "for another mode" in text_of(edit(admin, "duel", name=taken))
    assert set(AddedMode.objects.values_list("name", flat=True)) == {"Squads", "Duel"}


def test_a_persons_name_is_erased_from_a_modes_old_names(admin, server):
    import_players("player_id,player_name\nq,Quillon\n")
    import_matches(HEADER + game("m", "q", "b", mode="cup"), "--add-mode", "Cup")
    for name in "Quillon Cup", "Winter Cup":
        edit(admin, "cup", name=name)
    erase(admin, "q")
    assert columns_holding("Quillon") == []
    assert server.result("next", "b", "c", mode="Winter Cup") == ("accepted", "next")


def test_a_hidden_mode_leaves_the_menus_and_keeps_its_matches(admin, server):
    import_matches(history("4v4"), "--add-mode", "4v4")
    before, menus = (
        ratings(),
        ["/matches/", "/play/", "/play/result/", "/jobs/new/import_matches/"],
    )

    def offering():
        return [address for address in menus if b'<option value="4v4"' in admin.get(address).content]

    assert offering() == menus
    edit(admin, "4v4", name="4v4", is_hidden="on")
    assert (offering(), ratings()) == ([], before)
    assert sorted(listed(admin.get("/matches/?mode=4v4"), str)) == ["1", "2"]
    assert server.result("m", "a", "b", mode="4v4") == ("accepted", "m")


def test_only_an_unused_mode_can_be_deleted(admin, server):
    for name in "Unused", "Lobby", "Queue", "Undone":
        command("add_mode", name)
    server.lobby("m", "a", "b", mode="lobby")
    server.call("pickups/add", {"player_id": "a", "mode": "queue"})
    import_matches(history("undone"))
    command("undo_import", "--reason", "It may be put back")
    for mode in AddedMode.objects.all():
        admin.post(f"/settings/modes/{mode.pk}/", {"delete": "yes"})
    assert set(AddedMode.objects.values_list("key", flat=True)) == {"lobby", "queue", "undone"}


def test_a_site_with_more_modes_than_the_limit_keeps_them_but_adds_none(admin):
    AddedMode.objects.bulk_create(AddedMode(key=f"m{n}", name=f"m{n}") for n in range(120))
    assert "2 new" in import_matches(history("m119"), "--add-mode", "m119")
    assert "The mode is saved" in text_of(edit(admin, "m7", name="Seven"))
    with pytest.raises(CommandError, match=r"at most 100 modes\. This one has 120"):
        command("add_mode", "One more")
