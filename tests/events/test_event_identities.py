"""Event points through merges and erasures."""

import pytest
from django.apps import apps
from django.core.management import CommandError

from ratings.models import Event
from tests.support.corrections import correct, undo
from tests.support.events import CUP, CUP_POINTS, HEADER, edit, import_events, points


def test_merged_accounts_share_one_best_four_until_the_merge_is_undone(admin):
    players = {1: "alt", 2: "main", 3: "alt", 4: "main", 5: "alt"}
    import_events(
        "".join(f"E{n},2026-03-01,{player},Fire,{n},0,{6 - n},20\n" for n, player in players.items())
    )
    merge = correct(admin, "merge", "main", dropped="alt")
    assert points() == {"main": (5 + 4 + 3 + 2) * 40}
    undo(admin, merge)
    assert points() == {"main": (4 + 2) * 40, "alt": (5 + 3 + 1) * 40}


def test_an_event_that_both_merged_accounts_played_counts_once_and_stays_editable(admin):
    import_events(CUP)
    correct(admin, "merge", "b", dropped="a")
    assert points() == {"b": 120, "c": 135, "d": 45}
    assert "1 already stored" in import_events(CUP)
    edit(admin, Event.objects.get(), "d,,", "z,,")
    assert points() == {"b": 120, "c": 135, "z": 45}


def test_a_merged_player_cannot_enter_an_event_again_under_the_other_id(admin):
    import_events(CUP + "Solo,2026-08-01,a,Fire,3,0,2,\n")
    correct(admin, "merge", "a", dropped="b")
    assert "1 already stored" in import_events("Solo,2026-08-01,b,Fire,3,0,2,\n")
    with pytest.raises(CommandError, match="in row 2, under another of their ids"):
        import_events(CUP.replace("Cup", "Next"))


def test_an_erased_player_keeps_their_points_and_no_file_or_form_brings_the_name_back(admin):
    rows = CUP.replace(",\n", ",,\n").replace("a,Fire,4,0,1,,", "zq-7731,Fire,4,0,1,,Quillon")
    header = HEADER.replace("\n", ",player_name\n")
    import_events(rows, header=header)
    event = Event.objects.get()
    edit(admin, event, "d,,", "z,,")
    erased = correct(admin, "erase", "zq-7731").player
    erased.refresh_from_db()

    assert "1 new" in import_events(rows + rows.replace("2026", "2025"), header=header)
    edit(admin, event, f"{erased.external_id},{erased.name}", "zq-7731,Quillon")
    assert points("2026 H1")[erased.external_id] == points("2025 H1")[erased.external_id] == CUP_POINTS["a"]
    everything = repr([list(model._base_manager.values()) for model in apps.get_models()])
    assert "zq-7731" not in everything
    assert "Quillon" not in everything
