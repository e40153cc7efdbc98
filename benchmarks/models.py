"""Scores each rating model, and three libraries, on the last 40% of a matches file or a PUBobot2 dump.

Usage: python benchmarks/models.py FILE [--no-libraries]

Whatever is fitted sees only the first 60%. The libraries come with the `test` extra.
"""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from math import exp, pi, sqrt
from pathlib import Path
from statistics import NormalDist, fmean
from typing import Any

import django
import glicko2
import numpy as np
import trueskill
from openskill.models import PlackettLuce

from ratings.core.batches import batches_of
from ratings.core.eligibility import why_unrated
from ratings.core.fitting import MOST_MATCHES_FITTED, History, fit, training_size
from ratings.core.fitting.search import Array, Constants, best_constants
from ratings.core.parameters import Tunable
from ratings.core.records import SIDES, MatchRecord, Mode, Winner
from ratings.core.reports import MatchReport
from ratings.core.rules import PUBLISHED
from ratings.core.scoring import Prediction, accuracy, log_loss, log_loss_difference
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL, TEAM_SKILL_SCORES

Matches = Sequence[MatchRecord]
Library = Callable[[Matches, Constants], list[Prediction]]

RANKS: dict[int | None, list[float]] = {Winner.SIDE_1: [0, 1], Winner.SIDE_2: [1, 0], Winner.DRAW: [0, 0]}

# As in our own fit, the noise sets the scale and is left alone. Their mean is what an extra player is
# worth. They start further from a good fit than we do, so their spreads are wider.
_SHARED = [
    Tunable("mu", 25, 25, -100, 100, additive=True),
    Tunable("sigma", 25 / 3, 1.5, 0.01, 100),
    Tunable("tau", 25 / 300, 1.5, 0, 10),
]
TUNABLES = {"openskill": _SHARED, "trueskill": [*_SHARED, Tunable("draw_probability", 0.1, 1.0, 0.001, 0.9)]}
TUNABLES["glicko2"] = [Tunable("rd", 350, 1.5, 5, 1000), Tunable("vol", 0.06, 1.5, 0.001, 0.5)]
GLICKO_SCALE = 173.7178


def read_matches(path: str) -> list[MatchRecord]:
    """The rateable matches, in order, as the importer reads them."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="elefrac_admin.settings", ELEFRAC_DATA_DIR=folder, DATABASE_URL=""
        )
        django.setup()
        from elefrac_admin.tablefile.source import Source
        from matchmaking.imports.match_files import read_reports

        source = Source(str(Path(path).resolve()))
        reports = _read_dump(source) if Path(path).is_dir() else read_reports(source)
    keys: dict[str, int] = defaultdict(count().__next__)
    records = [report.as_record(keys.__getitem__) for report in reports]
    return sorted((r for r in records if not why_unrated(r)), key=lambda r: (r.played_at, r.match_id))


def _read_dump(source: Any) -> list[MatchReport]:
    """Reading one takes a database, for its modes. Every queue is rated alike here."""
    from elefrac_admin.db.schema import migrate
    from elefrac_admin.jobs.reporting import unobserved
    from matchmaking.imports.pubobot import PubobotDump

    migrate()
    dump = PubobotDump(source, unobserved)
    return [
        games[0].report._replace(mode=Mode.DOMINION)
        for part in dump.parts(dump.file.problems)
        for games in part.values()
    ]


def run_library(
    matches: Matches,
    new_rating: Callable[[], Any],
    win_chance: Callable[..., float],
    rate: Callable[..., Any],
) -> list[Prediction]:
    ratings: dict[int, Any] = defaultdict(new_rating)
    predictions = []
    for match in matches:
        sides = [[human.player for human in match.humans if human.team == team] for team in SIDES]
        before = [[ratings[player] for player in side] for side in sides]
        predictions.append(Prediction(win_chance(before), match.winner or Winner.DRAW))
        for side, after in zip(sides, rate(before, ranks=list(RANKS[match.winner])), strict=True):
            ratings.update(zip(side, after, strict=True))
    return predictions


def run_openskill(matches: Matches, constants: dict[str, Any]) -> list[Prediction]:
    model = PlackettLuce(**constants)
    return run_library(matches, model.rating, lambda sides: model.predict_win(sides)[0], model.rate)


def run_trueskill(matches: Matches, constants: Constants) -> list[Prediction]:
    model = trueskill.TrueSkill(**constants)

    def win_chance(sides: list[list[Any]]) -> float:
        """The package has no forecast, so this is the usual one: the chance of the better performance."""
        lead = sum(player.mu for player in sides[0]) - sum(player.mu for player in sides[1])
        variance = sum(player.sigma**2 + model.beta**2 for side in sides for player in side)
        return NormalDist().cdf(lead / sqrt(variance))

    def rate(sides: list[list[Any]], ranks: list[float]) -> Any:
        try:
            return model.rate(sides, ranks)
        except FloatingPointError:  # it cannot rate a result that it thought impossible
            return sides

    return run_library(matches, model.create_rating, win_chance, rate)


def run_glicko2(matches: Matches, constants: Constants) -> list[Prediction]:
    """The package rates duels, so each player meets the other side as one opponent."""

    def as_one(side: list[Any]) -> tuple[float, float]:
        return fmean(player.rating for player in side), sqrt(fmean(player.rd**2 for player in side))

    def win_chance(sides: list[list[Any]]) -> float:
        (first, rd_1), (second, rd_2) = map(as_one, sides)
        damping = 1 / sqrt(1 + 3 * (rd_1**2 + rd_2**2) / (pi * GLICKO_SCALE) ** 2)
        return 1 / (1 + exp(-damping * (first - second) / GLICKO_SCALE))

    def rate(sides: list[list[Any]], ranks: list[float]) -> Any:
        for side, (rating, rd), own, other in zip(
            sides, [as_one(s) for s in sides[::-1]], ranks, ranks[::-1], strict=True
        ):
            for player in side:
                player.update_player([rating], [rd], [(1 + other - own) / 2])
        return sides

    return run_library(matches, partial(glicko2.Player, **constants), win_chance, rate)


def fit_library(library: Library, tunables: list[Tunable], training: Matches) -> Constants:
    recent = training[-MOST_MATCHES_FITTED:]

    def model(candidates: list[Constants]) -> Array:
        return np.array([[p.chance for p in library(recent, constants)] for constants in candidates]).T

    return best_constants(model, tunables, [match.winner or Winner.DRAW for match in recent])


def contenders(matches: Matches, libraries: bool) -> Iterator[tuple[str, Callable[[], list[Prediction]]]]:
    training = matches[: training_size(len(matches))]

    def fitted(library: Library, tunables: list[Tunable]) -> list[Prediction]:
        return library(matches, fit_library(library, tunables, training))

    history, seen = History(batches_of(matches)), History(batches_of(training))
    yield "Published", lambda: history.predictions(PUBLISHED)
    yield "Published, fitted", lambda: history.predictions(fit(seen, PUBLISHED))
    yield "queue_skill", lambda: history.predictions(QUEUE_SKILL)
    yield "team_skill", lambda: history.predictions(TEAM_SKILL)
    yield "team_skill, fitted", lambda: history.predictions(fit(seen, TEAM_SKILL))
    yield "team_skill_scores", lambda: history.predictions(TEAM_SKILL_SCORES)
    yield "team_skill_scores, fitted", lambda: history.predictions(fit(seen, TEAM_SKILL_SCORES))
    if libraries:
        for name, library in (
            ("openskill", run_openskill),
            ("trueskill", run_trueskill),
            ("glicko2", run_glicko2),
        ):
            yield name, partial(library, matches, {})
            yield f"{name}, fitted", partial(fitted, library, TUNABLES[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--no-libraries", action="store_true", help="skip them, as fitting them is slow")
    options = parser.parse_args()

    matches = read_matches(options.file)
    first_scored = training_size(len(matches))
    published = History(batches_of(matches)).predictions(PUBLISHED)[first_scored:]
    if not (baseline := log_loss(published)):
        parser.error("the last 40% of the file has no rateable match with a winner")

    print(f"{len(matches)} matches: {first_scored} to fit on, then {baseline.n} with a winner to score.\n")
    print("| Model | Log loss | Less the published (95%) | Winner picked | Seconds |\n|---|---|---|---|---|")
    for name, run in contenders(matches, not options.no_libraries):
        started = time.perf_counter()
        scored = run()[first_scored:]
        seconds = time.perf_counter() - started
        loss, gap, picked = log_loss(scored), log_loss_difference(scored, published), accuracy(scored)
        if loss and gap and picked:
            difference = f"{gap.value:+.4f} ({gap.low:+.4f} to {gap.high:+.4f})"
            print(
                f"| {name} | {loss.value:.4f} | {difference} | {picked.value:.1%} | {seconds:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
