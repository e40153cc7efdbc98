import pytest

from elefrac_admin.audit.models import AuditEntry
from ratings.models import Event, Player
from tests.support.events import CUP, CUP_POINTS, OPEN, edit, import_events, points, submit
from tests.support.pages import text_of

COLUMNS = "player_id,faction,wins,losses\n"


@pytest.fixture
def cup(db):
    import_events(CUP)
    return Event.objects.get()


def last_audit():
    return AuditEntry.objects.values_list("action", "detail").latest("pk")


def test_an_event_is_entered_from_pasted_cells(admin):
    cells = "Player ID\tPlayer name\tFaction\tWins\tLosses\r\n007\tAsh\tFire\t3\t2"
    page = submit(admin, "/events/new/", name="Cup", date="2026-03-01", players=82, results=cells)
    assert "New players: 1, such as 007" in text_of(page)
    assert (points(), Player.objects.get().name) == ({"007": 120}, "Ash")
    assert last_audit() == ("Entered an event", "1 result")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"results": COLUMNS + "x,Fire,1,1\ny,Fire,-2,1"}, "Row 3, column wins, '-2'"),
        ({"results": COLUMNS + "x,Fire,1,1\nx,Ice,2,1"}, "already in the event, in row 2"),
        ({"results": COLUMNS}, "at least one result"),
        ({"results": "x,Fire,1,1"}, "player_id"),
        ({"players": 1}, "2 results, but only 1 player"),
        ({"name": "CUP"}, "Cup on 2026-03-01 is stored already"),
    ],
)
def test_a_refused_event_stores_nothing_and_keeps_what_was_typed(admin, cup, changes, cause):
    sent = {"name": "New", "date": "2026-03-01", "results": COLUMNS + "x,Fire,1,1\ny,Ice,1,1"} | changes
    form = submit(admin, "/events/new/", **sent).context["form"]
    assert cause in " ".join(form.non_field_errors())
    assert form["results"].value() == sent["results"]
    assert (Event.objects.count(), Player.objects.count()) == (1, 4)


def test_an_edit_is_audited_and_its_earlier_version_can_be_brought_back(admin, cup):
    edit(admin, cup, "d,,Ice,1,0,4", "z,,Ice,3,0,2")
    assert points() == {"a": 120, "b": 60, "c": 90, "z": 90}
    assert last_audit() == ("Edited an event", "1 result added; 1 result removed")
    submit(admin, f"/events/{cup.pk}/edit/?version={cup.versions.get().pk}")
    assert points() == CUP_POINTS


def test_saving_an_untouched_form_changes_nothing(admin):
    import_events('Cup,2026-03-01,=1+1,"Fire; ""Ice"", too",3,0,2,\n')
    event = Event.objects.get()
    assert "Cup is saved" in text_of(submit(admin, f"/events/{event.pk}/edit/"))
    assert (event.versions.count(), Player.objects.count()) == (0, 1)


def test_an_edit_does_not_overwrite_one_made_meanwhile(admin, cup):
    edit(admin, cup, "Ice,1,0,4", "Ice,3,0,2")
    page = submit(admin, f"/events/{cup.pk}/edit/", name="Late", versions_seen=0)
    assert "Someone changed this event" in text_of(page)
    assert Event.objects.get().name == "Cup"


@pytest.mark.parametrize(
    "change",
    [
        lambda admin, cup: edit(admin, cup, "Ice,1,0,4", "Ice,3,0,2"),
        lambda admin, cup: edit(admin, cup, "d,,Ice,1,0,4\n", ""),
        lambda admin, cup: submit(admin, f"/events/{cup.pk}/edit/", name="Other", date="2026-08-01"),
        lambda admin, cup: admin.post(f"/events/{cup.pk}/delete/"),
    ],
    ids=["corrected", "removed", "moved", "deleted"],
)
def test_the_old_file_does_not_undo_a_change_made_on_a_page(admin, cup, change):
    change(admin, cup)
    changed = points()
    assert "1 skipped" in import_events(CUP)
    assert (points(), Event.objects.count()) == (changed, 1)


def test_a_deleted_event_counts_for_nothing_until_it_is_restored(admin, cup):
    import_events(OPEN)
    before, event = points(), Event.objects.get(name="Open")
    assert "This event is deleted" in text_of(admin.post(f"/events/{event.pk}/delete/", follow=True))
    assert (points(), last_audit()[0]) == (CUP_POINTS, "Deleted an event")
    admin.post(f"/events/{event.pk}/restore/")
    assert (points(), last_audit()[0]) == (before, "Restored an event")


def test_an_event_is_not_restored_over_its_replacement(admin, cup):
    admin.post(f"/events/{cup.pk}/delete/")
    import_events("Cup,2026-03-01,a,Fire,3,0,2,\n")
    assert "is stored already" in text_of(admin.post(f"/events/{cup.pk}/restore/", follow=True))
    assert points() == {"a": 90}


def test_a_name_in_an_event_renames_nobody_who_is_known_from_elsewhere(example_history, admin):
    typo = "player_id,player_name,faction,wins,losses\nash,Ahs,Fire,1,0\nnew,Nwe,Ice,0,1"
    page = submit(admin, "/events/new/", name="Cup", date="2026-12-01", results=typo)
    assert "stored ones, which stay: 1 (Ahs is Ash)" in text_of(page)
    header = "event,date,player_id,player_name,faction,wins,losses\n"
    assert "Ahs is Ash" in import_events("Open,2026-12-02,ash,Ahs,Fire,1,0\n", header=header)

    edit(admin, Event.objects.get(name="Cup"), "Nwe", "New")
    names = Player.objects.filter(external_id__in=["ash", "new"]).values_list("name", "names__name")
    assert sorted(names) == [("Ash", "Ash"), ("New", "New")]


@pytest.mark.parametrize("renamed_in", ["the file", "its page, and the file has grown"])
def test_a_renamed_event_counts_once(admin, cup, renamed_in):
    if renamed_in == "the file":
        summary = import_events(CUP.replace("Cup", "Spring Cup"))
    else:
        submit(admin, f"/events/{cup.pk}/edit/", name="Spring Cup")
        summary = import_events(CUP + "Cup,2026-03-01,e,Ice,2,0,2,\n")
    assert ("0 new" in summary, "Stored under another name: 1" in summary) == (True, True)
    assert Event.objects.count() == 1


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("a,Fire,4,0,1", "a,Fire,40,0,1", "a played 41 games, where most played 5"),
        ("d,Ice,1,0,4", "d,Ice,0,0,0", "d played no game"),
        (
            "Ice,3,0,2,\nCup,2026-03-01,d,Ice,1,0,4",
            "Ice,5,0,0,\nCup,2026-03-01,d,Ice,5,0,0",
            "16 wins but 4 losses",
        ),
    ],
)
def test_impossible_records_get_a_warning(db, old, new, warning):
    assert "Check" not in import_events(CUP, "--dry-run")
    assert warning in import_events(CUP.replace(old, new))
