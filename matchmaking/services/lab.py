"""Tries rule sets on history, in memory. Live ratings are never touched."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from statistics import pstdev
from typing import Any

from django.db.models import Max

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.sharing import offered, results_of, shareable
from matchmaking.core.aims import best_splits
from matchmaking.core.decisions import appraise
from matchmaking.core.health.backtest import played_split
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.services.lobbies import balance_rules
from matchmaking.services.rule_sets import copy_rule_set
from ratings.core import fitting, scoring
from ratings.core.eligibility import why_unrated
from ratings.core.numbers import mean
from ratings.core.rating_models import AnyRules
from ratings.core.records import MatchRecord
from ratings.core.replay import Outcome
from ratings.core.rules import PUBLISHED
from ratings.core.scoring import ENOUGH, Estimate, Prediction
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL
from ratings.models import Generation, Match, Player, PlayerRating, RuleSet
from ratings.services import facts
from ratings.services.comparison import biggest_first
from ratings.services.recalculation import full_replay

MOVERS_SHOWN = 5


class _History:
    """The matches stored up to `last_match`, so that results which arrive meanwhile reach no rule set."""

    def __init__(self, cutover: str | None, last_match: int) -> None:
        self.cutover = datetime.fromisoformat(cutover) if cutover else None
        self.matches = list(facts.read_matches(Match.objects.filter(pk__lte=last_match)))
        rateable = [match.key for match in self.matches if why_unrated(match, self.cutover) is None]
        self.rateable, self.scored = len(rateable), set(rateable[fitting.training_size(len(rateable)) :])
        self._digest = hashlib.sha256()
        for match in self.matches:
            self._digest.update(repr(match).encode())

    def basis_for(self, rule_set: RuleSet) -> str:
        return f"{self._digest.hexdigest()} {rule_set.fingerprint}"


@shareable
def try_rule_set(rule_set: int, cutover: str | None, last_match: int) -> dict[str, Any]:
    return _trial(RuleSet.objects.get(pk=rule_set), _History(cutover, last_match))


def compare_rule_sets(
    rule_sets: Sequence[RuleSet], progress: Progress, *, ignore_cutover: bool = True
) -> Report:
    """Each beside the live one, on the last 40% of the matches, which no fit has seen."""
    live = Generation.live()
    cutover = None if ignore_cutover else live.cutover
    compared = {rule_set.pk: rule_set for rule_set in [live.rule_set, *rule_sets]}
    scope: dict[str, Any] = {
        "cutover": cutover and cutover.isoformat(),
        "last_match": Match.objects.aggregate(last=Max("pk"))["last"] or 0,
    }
    with offered(try_rule_set, [{"rule_set": key, **scope} for key in compared]) as parts:
        progress("Reading history")
        history = _History(**scope)
        if not history.scored:
            raise Refusal("There is no rated match to compare them on.")

        def try_here(rule_set: int, **_: Any) -> dict[str, Any]:
            progress(f"Replaying under {compared[rule_set]}"[:100])
            return _trial(compared[rule_set], history)

        trials = results_of(parts, try_here)
    # A correction or an edit may have come between this worker's reading and another's.
    trials = [
        trial if trial["basis"] == history.basis_for(rule_set) else try_here(key)
        for (key, rule_set), trial in zip(compared.items(), trials, strict=True)
    ]

    columns = _columns(list(compared.values()), trials, live)
    summary = f"Compared on the last {len(history.scored):,} of {history.rateable:,} rated matches."
    notes = [f"{column['name']}: {column['verdict']}." for column in columns[1:]]
    if ignore_cutover and live.rated_from:
        notes.append("The cutover was ignored, for the live rules too, so that all history counts.")
    return Report(summary, notes, {"columns": columns})


def fit_rule_set(rule_set: RuleSet, progress: Progress) -> Report:
    matches = rateable_matches()
    training = matches[: fitting.training_size(len(matches))]
    if len(training) < ENOUGH:
        raise Refusal(f"A fit needs at least {ENOUGH * 5 // 3} rated matches, and there are {len(matches)}.")
    start: Any = rule_set.rules
    rules = fitting.fit(
        training, start, facts.read_levels(), lambda done, total: progress("Fitting", done, total)
    )
    fitted = copy_rule_set(Actor.automatic(), rule_set, "fitted", _rounded(rules, start))
    report = compare_rule_sets([rule_set, fitted], progress)
    report.notes.insert(0, f"Fitted on the first {len(training):,}, and saved as {fitted}.")
    return report


def compare_models(progress: Progress) -> dict[str, dict[str, Any]]:
    """The shipped rule sets, with `team_skill` fitted on the first 60%. It saves nothing."""
    matches, levels = rateable_matches(), facts.read_levels()
    if not matches:
        raise Refusal("There is no rated match to compare the models on.")
    split = fitting.training_size(len(matches))
    fitted = fitting.fit(
        matches[:split], TEAM_SKILL, levels, lambda done, total: progress("Fitting", done, total)
    )
    models: dict[str, AnyRules] = {
        "published": PUBLISHED,
        "team_skill": fitted,
        "team_skill_unfitted": TEAM_SKILL,
        "queue_skill": QUEUE_SKILL,
    }
    predictions = {name: fitting.predict(matches, rules, levels)[split:] for name, rules in models.items()}
    return {name: _scores(made, predictions["published"]) for name, made in predictions.items()}


def rateable_matches() -> list[MatchRecord]:
    return [match for match in facts.read_matches(Match.objects.all()) if why_unrated(match) is None]


def _trial(rule_set: RuleSet, history: _History) -> dict[str, Any]:
    """All that a comparison needs from one rule set's replay, in a form that JSON can hold."""
    replay = full_replay(rule_set.rules, history.cutover)
    outcomes = [o for o in map(replay.play, history.matches) if o.match.key in history.scored]
    standings = {player: replay.standing(player) for player in Player.objects.values_list("pk", flat=True)}
    return {
        "basis": history.basis_for(rule_set),
        "predictions": [(o.forecast.win_chance, o.match.winner or 0) for o in outcomes if o.forecast],
        "balance": _balance(outcomes, rule_set),
        "standings": [(player, now.rating, now.matches) for player, now in standings.items()],
    }


def _columns(
    rule_sets: Sequence[RuleSet], trials: Sequence[dict[str, Any]], live: Generation
) -> list[dict[str, Any]]:
    """The first is the baseline."""
    listed = set(PlayerRating.objects.filter(generation=live).values_list("player", flat=True))
    current = {player: rating for player, rating, _ in trials[0]["standings"] if player in listed}
    predictions = [[Prediction(*made) for made in trial["predictions"]] for trial in trials]
    return [
        {"name": rule_set.name, "key": rule_set.pk}
        | _scores(made, predictions[0])
        | trial["balance"]
        | _ratings(trial["standings"], rule_set.rules, current)
        for rule_set, trial, made in zip(rule_sets, trials, predictions, strict=True)
    ]


def _rounded(fitted: Any, start: Any) -> AnyRules:
    """A fit is not good for more than four digits, and people have to read them."""
    changed = {name: value for name, value in fitted._asdict().items() if value != getattr(start, name)}
    return fitted._replace(**{name: float(f"{value:.4g}") for name, value in changed.items()})


def _scores(predictions: list[Prediction], baseline: list[Prediction]) -> dict[str, Any]:
    difference = scoring.log_loss_difference(predictions, baseline)
    estimates = {"log_loss": scoring.log_loss(predictions), "accuracy": scoring.accuracy(predictions)}
    estimates |= {"brier": scoring.brier(predictions), "difference": difference}
    return {
        "matches": difference.n if difference else 0,
        **{name: estimate and estimate.value for name, estimate in estimates.items()},
        **{
            f"{name}_interval": estimate and [estimate.low, estimate.high]
            for name, estimate in estimates.items()
        },
        "verdict": "the baseline" if predictions is baseline else _verdict(difference),
    }


def _verdict(difference: Estimate | None) -> str:
    if difference is None or difference.n < ENOUGH:
        return "too few matches to tell"
    if difference.low <= 0 <= difference.high:
        return "within noise"
    return "predicts better" if difference.value < 0 else "predicts worse"


def _balance(outcomes: Sequence[Outcome], rule_set: RuleSet) -> dict[str, float | None]:
    rules, balance = rule_set.rules, balance_rules(rule_set)
    played = [split for split in map(played_split, outcomes) if sum(split.sizes) <= MAX_PLAYERS]
    chosen = [
        appraise(best_splits(split.side_1 + split.side_2, 1, rules, balance)[0], rules) for split in played
    ]
    figures = {
        "gap_played": [split.gap() for split in played],
        "gap_balanced": [option.gap for option in chosen],
        "favourite_balanced": [max(option.win_chance, 1 - option.win_chance) for option in chosen],
    }
    return {name: mean(values) if values else None for name, values in figures.items()}


def _ratings(
    standings: Sequence[tuple[int, float, int]], rules: AnyRules, current: dict[int, float]
) -> dict[str, Any]:
    played = [rating for _, rating, matches in standings if matches] or [rules.centre]
    moves = biggest_first(current, {player: rating for player, rating, _ in standings})
    return {"spread": pstdev(played), "drift": mean(played) - rules.centre, "movers": moves[:MOVERS_SHOWN]}
