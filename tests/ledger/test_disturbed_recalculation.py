"""A recalculation ends whatever arrives meanwhile, and leaves nothing behind however it ends."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ratings.core
from elefrac_admin.db.locks import process_lock
from elefrac_admin.jobs.tasks import sweep
from ratings.core.records import Mode
from ratings.core.reports import MatchReport, ScoreLine
from ratings.ledger import generations, recalculation
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import has_waiting_changes
from ratings.models import Generation, MatchRating, PlayerRating, RatingHistory
from tests.support.busy_database import held_elsewhere
from tests.support.history import (
    HEADER,
    MINUTE,
    T0,
    command,
    derived_state,
    game,
    import_matches,
    work_off_jobs,
)
from tests.support.replacing import replace_match

HISTORY = HEADER + "".join(game(f"m{n}", "a" if n % 2 else "b", f"p{n % 3}", n * MINUTE) for n in range(9))


@pytest.fixture
def long_history(db, monkeypatch):
    import_matches(HISTORY)
    monkeypatch.setattr("ratings.ledger.changes.MOST_MATCHES_TRACED", 3)
    monkeypatch.setattr("ratings.ledger.facts.MATCHES_PER_BATCH", 4)


def matches_rated(player_id):
    live = PlayerRating.objects.filter(generation=Generation.live())
    return live.get(player__external_id=player_id).matches


def assert_exact_after_the_jobs():
    work_off_jobs()
    assert not has_waiting_changes()
    assert "are right" in command("verify")[1]
    settled = derived_state()
    command("recalculate")
    assert derived_state() == settled


@pytest.mark.parametrize("rules", ["published", "team_skill"])
def test_it_ends_while_a_server_with_a_slow_clock_keeps_reporting(long_history, server, rules):
    sent = []

    def report_at_every_step(stage, *_):
        sent.append(number := len(sent))
        assert number < 40, "it would never end"
        server.result(f"slow{number}", "a", "p0", minute=-100 + number)
        server.result(f"prompt{number}", "c", f"new{number}", minute=100 + number)

    rule_set = generations.RuleSet.objects.get(name=rules)
    recalculation.recalculate(report_at_every_step, recalculation.Plan(rule_set=rule_set.pk))

    assert Generation.objects.get().rule_set == rule_set
    assert has_waiting_changes()
    # No result of the server with a good clock has dropped out in a switch.
    assert matches_rated("c") == len(sent)
    assert {matches_rated(f"new{number}") for number in sent} == {1}
    assert_exact_after_the_jobs()
    assert matches_rated("a") == 4 + len(sent)


def test_a_match_that_is_moved_ahead_of_the_build_is_not_rated_twice(long_history):
    lines = (ScoreLine("b", team=1, result="win"), ScoreLine("p0", team=2, result="loss"))
    copies = []

    def move_the_first_match(stage, done=0, total=None):
        if done == 4 and not copies:
            with ratings_lock():
                replace_match(MatchReport("m0", T0 + 60 * MINUTE, Mode.DOMINION, lines))
        if stage == "Clearing away the old ratings":
            copies.append(
                MatchRating.objects.filter(generation=Generation.live(), match__external_id="m0").count()
            )

    recalculation.recalculate(move_the_first_match)
    assert set(copies) == {1}
    assert_exact_after_the_jobs()


@pytest.mark.parametrize("killed_at", ["Storing ratings", "Clearing away the old ratings"])
def test_a_sweep_clears_away_what_a_killed_recalculation_left(transactional_db, killed_at):
    def die(stage, *_):
        if stage == killed_at:
            raise SystemExit

    import_matches(HISTORY)
    before = derived_state()
    with pytest.raises(SystemExit):
        recalculation.recalculate(die)

    with held_elsewhere(lambda: process_lock("rebuild")):  # then it may be another's work in hand
        sweep()
    assert (Generation.objects.count(), RatingHistory.objects.count()) == (2, 18)
    sweep()
    assert (Generation.objects.count(), RatingHistory.objects.count(), derived_state()) == (1, 9, before)


def test_the_compiled_replay_loads_where_nothing_can_be_cached(tmp_path):
    # Permissions would not stop root, so a file is put where each folder would go.
    core = tmp_path / "ratings" / "core"
    shutil.copytree(Path(ratings.core.__file__).parent, core, ignore=shutil.ignore_patterns("__pycache__"))
    for file in (core.parent / "__init__.py", core / "__pycache__", home := tmp_path / "home"):
        file.touch()
    env = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))}
    code = (
        "from ratings.core import loops, numbers; "
        "loop = loops.Loop(lambda reads, writes: None, [numbers], 'any'); "
        "print(loop._compiled.stats.cache_path, loops.__file__)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=env | {"HOME": str(home)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["None", str(core / "loops.py")], done.stderr
