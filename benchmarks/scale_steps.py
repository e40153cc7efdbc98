"""One step of `scale.py`, on the site that the environment names. It prints its figures as JSON."""

import io
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from typing import Any

import django

from elefrac_admin.cli import collect_garbage_rarely

collect_garbage_rarely()
django.setup()

from django.core.management import call_command
from django.utils import timezone

from elefrac_admin.jobs.reporting import unobserved
from matchmaking.health.analysis import analyse
from matchmaking.leads.handling import refresh_leads
from matchmaking.lobbies.forming import form_lobby
from ratings.core.batches import Batch
from ratings.core.engine import Engine
from ratings.core.records import Appearance, MatchRecord, Mode
from ratings.ledger import recalculation
from ratings.ledger.facts import read_batches, read_origins
from ratings.models import Match, RuleSet


def command(*arguments: str) -> None:
    call_command(*arguments, stdout=io.StringIO(), stderr=io.StringIO())


def warm_engine(rule_set: RuleSet) -> Engine:
    """Has numba load its code or, the first time, compile and cache it."""
    rules = rule_set.rules
    duel = MatchRecord(
        1, "", timezone.now(), Mode.DOMINION, 1, (Appearance(1, team=1), Appearance(2, team=2))
    )
    Engine(rules, read_origins(rules, None), compiled=True).play(Batch.of([duel]))
    return Engine(rules, read_origins(rules, None), compiled=True)


def prepare() -> None:
    command("verify")
    for rule_set in RuleSet.objects.all():
        warm_engine(rule_set)


def recalculate(rule_set: str) -> None:
    plan = recalculation.Plan(rule_set=RuleSet.objects.get(name=rule_set).pk)
    comparison = recalculation.recalculate(plan=plan)
    if len(comparison.moves) < comparison.players / 2:
        sys.exit("The recalculation did not change the ratings.")


def replay(rule_set: str) -> dict[str, float]:
    """It writes every ledger line into memory. Reading the facts and loading numba are not timed."""
    engine, batches = warm_engine(RuleSet.objects.get(name=rule_set)), list(read_batches(Match.objects.all()))
    start = time.perf_counter()
    for batch in batches:
        engine.play(batch)
    return {"seconds": time.perf_counter() - start}


def void() -> None:
    """Voids the earliest match of the last day, with the preview that the command makes."""
    recent = Match.objects.filter(played_at__gt=timezone.now() - timedelta(days=1), voided=False)
    command("void_match", recent.earliest("played_at").external_id, "--reason", "A benchmark")


def waits(file: str) -> dict[str, str]:
    """Asks for lobbies while another process imports as many matches again, and recalculates them all."""
    more = Path(file).with_name("more.csv")
    with Path(file).open() as rows, more.open("w") as out:
        out.writelines(row.replace("sim-", "more-") for row in rows)
    solos, times = [[f"sim-{player:06}"] for player in range(10)], list[float]()
    arguments = [sys.executable, "-P", "-m", "elefrac_admin", "import_matches", str(more)]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as importing:
        while importing.poll() is None:
            start = time.perf_counter()
            form_lobby(None, f"lobby-{len(times)}", Mode.DOMINION, solos, None)
            times.append(time.perf_counter() - start)
            time.sleep(0.1)
    if importing.returncode:
        sys.exit("The import failed.")
    return {"waits": f"{max(times):.2f} s, of {len(times):,}"}


STEPS: dict[str, Callable[..., Any]] = {
    "prepare": prepare,
    "import": lambda file: command("import_matches", file),
    "recalculate": recalculate,
    "replay": replay,
    "compare": lambda: command("compare_models"),
    "health": lambda: {"summary": analyse(unobserved).summary},
    "leads": lambda: {"summary": refresh_leads(unobserved).summary},
    "void": void,
    "nightly": lambda: command("inflate_rd"),
    "waits": waits,
    "deliver": lambda: import_module("scale_deliveries").add_deliveries(),
    "addresses": lambda: import_module("scale_addresses").addresses(),
}

if __name__ == "__main__":
    figures = STEPS[sys.argv[1]](*sys.argv[2:]) or {}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    print(json.dumps(figures | {"mb": peak}))
