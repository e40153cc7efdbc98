"""Enters and reads tournaments the way a user would."""

import csv
import io

from tests.support.history import command, with_file
from tests.support.pages import text_of

HEADER = "event,date,player_id,faction,wins,draws,losses,event_players\n"
# Fire wins 6 of 10, so 100/3 a win. Ice wins 4 of 10, so 50 a win. Four players make it x 0.9.
CUP = """\
Cup,2026-03-01,a,Fire,4,0,1,
Cup,2026-03-01,b,Fire,2,0,3,
Cup,2026-03-01,c,Ice,3,0,2,
Cup,2026-03-01,d,Ice,1,0,4,
"""
CUP_POINTS = {"c": 135, "a": 120, "b": 60, "d": 45}
# With the Cup, this brings both factions to 50%: 40 a win.
OPEN = "Open,2026-05-01,e,Fire,4,0,6,20\nOpen,2026-05-01,f,Ice,6,0,4,20\n"
FIRST_HALF = {"first_day": "2026-01-01", "last_day": "2026-06-30"}


def import_events(rows, *options, header=HEADER):
    return with_file("import_events", header + rows, *options)[1]


def exported():
    return list(csv.DictReader(io.StringIO(command("export_event_points")[0])))


def points(season=None):
    rows = [row for row in exported() if season in (None, row["season"])]
    by_player = {row["player_id"]: float(row["points"]) for row in rows}
    assert len(by_player) == len(rows)
    return by_player


def act(admin, action, **span):
    return admin.post("/events/seasons/act/", FIRST_HALF | span | {"action": action}, follow=True)


def submit(admin, address, **changes):
    """Opens a form, changes some fields and sends it."""
    shown = {field.name: field.value() for field in admin.get(address).context["form"]}
    sent = {name: value for name, value in (shown | changes).items() if value is not None}
    return admin.post(address, sent, follow=True)


def edit(admin, event, old, new):
    """Replaces text in the event's table of results."""
    address = f"/events/{event.pk}/edit/"
    table = admin.get(address).context["form"]["results"].value()
    assert table.count(old) == 1
    assert "is saved" in text_of(submit(admin, address, results=table.replace(old, new)))
