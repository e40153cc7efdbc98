"""A name that staff choose holds until they give it up."""

import pytest

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.staff.roles import Role
from ratings.core.reports import PlayerReport
from ratings.models import Event, Player
from ratings.players.finding import player_called
from ratings.players.reports import report_players
from tests.support.corrections import correct, undo
from tests.support.erasure import columns_holding, erase
from tests.support.events import edit, import_events
from tests.support.history import import_players
from tests.support.markup import filled_in
from tests.support.pages import page_of, text_of
from tests.support.sources import imported, withdraw

NAMED_GAME = """\
match_id,played_at,mode,player_id,team,result,player_name
m,2026-01-01T20:00Z,dominion,p1,1,win,Filed
m,2026-01-01T20:00Z,dominion,p9,2,loss,Other
"""


@pytest.fixture
def moderator(client_for):
    return client_for(Role.MODERATOR)


def report(name, player_id="p1"):
    return report_players([PlayerReport(player_id, player_name=name)])


def address(player_id="p1"):
    return f"/players/{Player.objects.get(external_id=player_id).pk}/rename/"


def rename(client, name, player_id="p1"):
    return client.post(address(player_id), filled_in(client.get(address(player_id)), name=name), follow=True)


def name_of(player_id="p1"):
    return Player.objects.get(external_id=player_id).name


def test_the_chosen_name_holds_until_staff_go_back_to_the_latest_reported(moderator):
    report("Rude")
    assert address() in page_of(moderator, "p1").content.decode()
    assert "named by staff · also known as Rude" in text_of(rename(moderator, "Polite"))
    assert report("Rude").unchanged == 1
    import_players("player_id,player_name\np1,Filed\n")
    report("Ruder")
    assert name_of() == "Polite"
    for name in ("polite", "RUDE", "ruder"):
        assert player_called(name) == Player.objects.matching(name).get() == Player.objects.get()

    assert "the reported name, which is Ruder." in text_of(moderator.get(address()))
    rename(moderator, "")
    assert name_of() == "Ruder"
    report("Rude")
    assert (name_of(), player_called("Polite").external_id) == ("Rude", "p1")


def test_a_server_that_takes_up_the_chosen_name_has_reported_it(moderator):
    report("Rude")
    rename(moderator, "Polite")
    report("Polite")
    rename(moderator, "")
    assert name_of() == "Polite"


def test_each_change_is_audited_once_and_by_key(moderator):
    report("Rude")
    for name in ("Polite", "Polite", "", ""):
        rename(moderator, name)
    entries = AuditEntry.objects.filter(subject_type="ratings.player").order_by("pk")
    key = Player.objects.get().pk
    assert list(entries.values_list("action", "subject_id", "detail")) == [
        ("Renamed a player", key, ""),
        ("Went back to a player's reported name", key, ""),
    ]


def test_a_name_that_cannot_be_seen_is_refused(moderator):
    report("Rude")
    assert "Nothing of that name would be seen." in text_of(rename(moderator, "\u200b^1"))
    assert name_of() == "Rude"


def test_a_second_tab_is_told_of_the_first(moderator):
    report("Rude")
    stale = filled_in(moderator.get(address()), name="Mine")
    rename(moderator, "Theirs")
    assert "Chosen name was empty, and is now Theirs" in text_of(moderator.post(address(), stale))
    assert name_of() == "Theirs"


def test_each_account_keeps_its_own_name_through_a_merge(admin):
    report("One")
    report("Two", "p2")
    rename(admin, "Second", "p2")
    merge = correct(admin, "merge", "p1", dropped="second")
    assert (name_of(), player_called("Second").external_id) == ("One", "p1")
    assert "was merged into One" in text_of(rename(admin, "Third", "p2"))
    undo(admin, merge)
    assert (name_of(), name_of("p2")) == ("One", "Second")


def test_an_erasure_takes_every_chosen_name_and_allows_no_other(admin):
    report("Rude")
    rename(admin, "Zebulon")
    rename(admin, "Quixote")
    erase(admin, "p1")
    player = Player.objects.get()
    assert not columns_holding("Zebulon", "Quixote")
    assert "rename/" not in admin.get(player.get_absolute_url()).content.decode()
    assert "An erased player cannot be renamed" in text_of(rename(admin, "Back", player.external_id))
    assert (name_of(player.external_id), player.name_is_chosen) == (f"Erased player {player.pk}", False)


def test_an_undone_import_takes_its_own_names_and_leaves_the_chosen_ones(admin):
    report(None)
    number = imported(NAMED_GAME)
    rename(admin, "Polite")
    rename(admin, "Newcomer", "p9")
    withdrawal = withdraw(number)
    assert (name_of(), player_called("Filed"), player_called("Newcomer")) == ("Polite", None, None)
    rename(admin, "")
    assert name_of() == "p1"
    undo(admin, withdrawal)
    assert (name_of(), name_of("p9")) == ("Filed", "Newcomer")


def test_editing_an_event_does_not_replace_a_chosen_name(admin):
    header = "event,date,player_id,player_name,faction,wins,losses\n"
    import_events("Cup,2026-03-01,p1,Rude,Fire,1,1\n", header=header)
    rename(admin, "Polite")
    edit(admin, Event.objects.get(), "Polite", "Slip")
    assert name_of() == "Polite"
    rename(admin, "")
    assert name_of() == "Rude"
