"""A program that was written against a release keeps working."""

import json
from pathlib import Path

import pytest

from tests.released.surface import broken_promises, describe, gathered, python_facts, python_names_in

RELEASED = json.loads((Path(__file__).parent / "format_1/surface.json").read_text())
# Workers sent this one only to each other, so no schedule or script relies on it.
RELEASED["Celery"].remove("runs jobs.help_with_part")
# It now takes any mode, so it lists no choices. The tests of per-mode ratings use these.
for mode in ("dominion", "team_clash", "team_deathmatch"):
    RELEASED["command export_ratings"].remove(f"takes --mode {mode}")


def test_all_that_the_release_offered_is_still_offered(db):
    assert broken_promises(RELEASED, describe(python_names_in(RELEASED))) == []


@pytest.mark.parametrize(
    ("replacement", "broken"),
    [
        (lambda phi, extra=0: 0, []),
        (lambda phi=1: 0, []),
        (lambda phi, extra: 0, ["now requires extra"]),
        (lambda extra=0, phi=0: 0, ["no longer takes phi at 0"]),
        (lambda phi, /: 0, ["no longer takes phi"]),
        (None, ["is gone"]),
    ],
)
def test_an_addition_passes_and_anything_else_is_named(monkeypatch, replacement, broken):
    name = "ratings.core.glicko2:g"
    if replacement:
        replacement.__module__ = "ratings.core.elsewhere"
        monkeypatch.setattr("ratings.core.glicko2.g", replacement)
    else:
        monkeypatch.delattr("ratings.core.glicko2.g")
    found = broken_promises({name: RELEASED[name]}, gathered(python_facts(name)))
    assert found == [f"{name} {promise}" for promise in broken]
