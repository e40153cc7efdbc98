"""A mistyped player or date in an event."""

from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from ratings.core.reports import PlayerReport
from ratings.ledger.changes import Touched
from ratings.matches.staging import staged_import
from ratings.models import Event, Player, PlayerName, PlayerRating
from ratings.players.accounts import ensure_players
from ratings.players.renaming import rename_player
from ratings.players.reports import report_players
from tests.support.events import CUP, edit, import_events, points, submit
from tests.support.history import HEADER, command, game, import_matches, import_players
from tests.support.markup import saying_yes
from tests.support.pages import text_of

TABLE = "player_id,player_name,faction,wins,losses\n"
MISTYPED = CUP.replace(",d,", ",dd,")


def ids():
    listed = sorted(Player.objects.values_list("external_id", flat=True))
    assert listed == sorted(PlayerRating.objects.values_list("player__external_id", flat=True))
    command("verify")
    return listed


def enter(admin, rows, date="2026-03-01"):
    return submit(admin, "/events/new/", name="Cup", date=date, results=TABLE + rows)


@pytest.fixture
def cup(db):
    import_events(MISTYPED)
    return Event.objects.get()


def test_the_stray_goes_and_comes_back_with_the_earlier_version(admin, cup):
    key = Player.objects.get(external_id="dd").pk
    edit(admin, cup, "dd,", "d,")
    assert ids() == ["a", "b", "c", "d"]
    command("recalculate")
    assert ids() == ["a", "b", "c", "d"]

    back = submit(admin, f"/events/{cup.pk}/edit/?version={cup.versions.get().pk}")
    assert "Players removed, because nothing else has them: 1 (d)." in text_of(back)
    assert (ids(), points()["dd"]) == (["a", "b", "c", "dd"], 45)
    assert Player.objects.get(external_id="dd").pk == key


def test_the_old_file_brings_back_neither_the_result_nor_the_stray(admin, cup):
    edit(admin, cup, "dd,", "d,")
    assert "1 skipped" in import_events(MISTYPED)
    assert ids() == sorted(points()) == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "use",
    [
        lambda: import_matches(HEADER + game("m", "dd", "a")),
        lambda: import_events("Open,2026-05-01,dd,Fire,1,0,1,\n"),
        lambda: import_players("player_id,player_name\ndd,Dee\n"),
        lambda: report_players([PlayerReport("dd", discord_id="123")]),
        lambda: rename_player(Actor.automatic(), Player.objects.get(external_id="dd"), "Dee"),
    ],
    ids=["match", "event", "name", "Discord id", "chosen name"],
)
def test_a_player_who_is_known_from_elsewhere_stays(admin, cup, use):
    use()
    edit(admin, cup, "dd,", "d,")
    assert "dd" in ids()


def test_a_server_may_use_the_id_later(admin, cup, server):
    edit(admin, cup, "dd,", "d,")
    server.result("m", "dd", "a")
    assert "dd" in ids()


def test_a_failed_import_that_had_the_id_leaves_the_version_whole(admin, cup):
    edit(admin, cup, "dd,", "d,")
    with staged_import() as staged:
        ensure_players(["dd"], Touched(), staged)
    assert "dd" not in ids()
    assert "dd,,Ice" in text_of(admin.get(f"/events/{cup.pk}/edit/?version={cup.versions.get().pk}"))


def test_a_stray_keeps_its_name_unless_that_went_to_the_right_id(admin):
    enter(admin, "a,,Fire,1,1\np71,Ash,Ice,1,1\np8,Birch,Ice,1,1\n")
    edit(admin, Event.objects.get(), "p71,", "p17,")
    edit(admin, Event.objects.get(), "p8,Birch", "p9,")
    assert dict(PlayerName.objects.values_list("name", "player__external_id")) == {
        "Ash": "p17",
        "Birch": "p8",
    }
    assert not Player.with_hidden.filter(external_id="p71", name="Ash")


def test_the_table_finds_players_as_every_box_does(admin):
    import_players("player_id,player_name\np1,Ash\np2,Twin\np3,twin\n")
    assert "Give the id of one: p2, p3." in text_of(enter(admin, "Twin,,Fire,1,1\n"))
    assert "already in the event" in text_of(enter(admin, "ash,,Fire,1,1\np1,,Ice,1,1\n"))
    assert "2 (ASH is p1, P2 is p2)" in text_of(enter(admin, "ASH,,Fire,1,1\nP2,,Ice,1,1\n"))
    assert sorted(points()) == ["p1", "p2"]


def test_a_date_far_ahead_is_asked_about_once(admin):
    rows = "a,,Fire,1,1\n"
    asked = enter(admin, rows, "2062-03-01")
    assert "1 Mar 2062 is in the future." in text_of(asked)
    other = admin.post("/events/new/", saying_yes(asked, results=TABLE + rows, date="2063-03-01"))
    assert "1 Mar 2063 is in the future." in text_of(other)
    assert (Event.objects.count(), Player.objects.count()) == (0, 0)

    admin.post("/events/new/", saying_yes(asked, results=TABLE + rows))
    event = Event.objects.get(date="2062-03-01")
    edit(admin, event, "Fire", "Ice")
    assert "is in the future" in text_of(submit(admin, f"/events/{event.pk}/edit/", date="2064-03-01"))


def test_a_file_may_be_a_day_ahead_and_no_more(db):
    tomorrow, later = (timezone.localdate() + timedelta(days) for days in (1, 2))
    with pytest.raises(CommandError, match=r"(?i)row 6.*date.*more than a day ahead"):
        import_events(f"{CUP}Later,{later},a,Fire,1,0,1,\n")
    assert not Event.objects.exists()
    assert "1 new" in import_events(f"Soon,{tomorrow},a,Fire,1,0,1,\n")
