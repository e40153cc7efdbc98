"""One step of `scale.py`, on the site that the environment names. It prints its figures as JSON."""

import importlib
import io
import json
import resource
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import django

from elefrac_admin.cli import collect_garbage_rarely

collect_garbage_rarely()
django.setup()

from django.core.management import call_command
from django.utils import timezone
from scale_pages import time_pages
from scale_stand_ins import add_analysis, add_deliveries

from ratings.core.batches import Batch
from ratings.core.records import Appearance, MatchRecord
from ratings.models import Generation, Match, RuleSet
from ratings.services.facts.reading import read_adjustments, read_batches, read_origins
from ratings.services.ledger import recalculation


def command(*arguments: str) -> None:
    call_command(*arguments, stdout=io.StringIO(), stderr=io.StringIO())


def prepare() -> None:
    """Creates the database, and has numba compile and cache its code, as the first long job does."""
    command("verify")
    replay()


def recalculate() -> None:
    rule_set = RuleSet.objects.create(
        name=f"Tried at {time.time()}", rating={"centre": Generation.live().rules.centre + 50}
    )
    comparison = recalculation.recalculate(plan=recalculation.Plan(rule_set=rule_set.pk))
    if len(comparison.moves) < comparison.players:
        sys.exit("The recalculation did not change every rating.")


def replay() -> dict[str, float]:
    """As a recalculation does it, without the time spent on reading, or on loading the compiled code."""
    rules = Generation.live().rules
    make = importlib.import_module("ratings.core.compiled").CompiledReplay
    setting = (rules, read_origins(rules, None), None, read_adjustments())
    duel = (Appearance(1, team=1), Appearance(2, team=2))  # with no seats, numba would compile other code
    make(*setting).play(Batch.of([MatchRecord(1, "", timezone.now(), "dominion", 1, duel)]))
    batches = list(read_batches(Match.objects.all()))
    compiled, start = make(*setting), time.perf_counter()
    for batch in batches:
        compiled.play(batch)
    return {"replay_seconds": time.perf_counter() - start}


def void() -> None:
    """The earliest match of the last day, with the preview that the command makes."""
    match = Match.objects.filter(played_at__gt=timezone.now() - timedelta(days=1), voided=False).earliest(
        "played_at"
    )
    command("void_match", match.external_id, "--reason", "A benchmark")


STEPS: dict[str, Callable[..., Any]] = {
    "prepare": prepare,
    "import": lambda file: command("import_matches", file),
    "recalculate": recalculate,
    "replay": replay,
    "void": void,
    "nightly": lambda: command("inflate_rd"),
    "deliver": add_deliveries,
    "analyse": add_analysis,
    "pages": lambda: {"pages": time_pages()},
}

if __name__ == "__main__":
    started = time.perf_counter()
    figures = STEPS[sys.argv[1]](*sys.argv[2:]) or {}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(json.dumps(figures | {"seconds": time.perf_counter() - started, "mb": peak}))
