"""Tries rule sets on history, in memory. Live ratings are never touched."""

from collections.abc import Sequence
from statistics import pstdev
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from matchmaking.core.aims import best_splits
from matchmaking.core.backtest import played_split
from matchmaking.core.decisions import appraise
from matchmaking.core.fairness import ENOUGH
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.services.lobbies import balance_rules
from matchmaking.services.rule_sets import copy_rule_set
from ratings.core import fitting, scoring
from ratings.core.eligibility import why_unrated
from ratings.core.numbers import mean
from ratings.core.rating_models import AnyRules
from ratings.core.records import MatchRecord
from ratings.core.replay import Outcome, Replay
from ratings.core.rules import PUBLISHED
from ratings.core.scoring import Estimate, Prediction
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL
from ratings.models import Generation, Match, PlayerRating, RuleSet
from ratings.services import facts
from ratings.services.comparison import biggest_first
from ratings.services.recalculation import full_replay

MOVERS_SHOWN = 5


def compare_rule_sets(
    rule_sets: Sequence[RuleSet], progress: Progress, *, ignore_cutover: bool = True
) -> Report:
    """Each beside the live one, on the last 40% of the matches, which no fit has seen."""
    live = Generation.live()
    cutover = None if ignore_cutover else live.cutover
    history = list(facts.read_matches(Match.objects.all()))
    rateable = [match.key for match in history if why_unrated(match, cutover) is None]
    scored = set(rateable[fitting.training_size(len(rateable)) :])
    if not scored:
        raise Refusal("There is no rated match to compare them on.")
    players = list(PlayerRating.objects.filter(generation=live).values_list("player", flat=True))
    current: dict[int, float] = {}

    columns = []
    baseline: list[Prediction] = []
    for rule_set in dict.fromkeys([live.rule_set, *rule_sets]):
        progress(f"Replaying under {rule_set}"[:100])
        replay = full_replay(rule_set.rules, cutover)
        outcomes = [outcome for outcome in map(replay.play, history) if outcome.match.key in scored]
        predictions = [Prediction(o.forecast.win_chance, o.match.winner or 0) for o in outcomes if o.forecast]
        baseline = baseline or predictions
        current = current or {player: replay.standing(player).rating for player in players}
        columns.append(
            {"name": rule_set.name, "key": rule_set.pk}
            | _scores(predictions, baseline)
            | _balance(outcomes, rule_set)
            | _ratings(replay, rule_set.rules, current)
        )
    summary = f"Compared on the last {len(scored):,} of {len(rateable):,} rated matches."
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


def _ratings(replay: Replay, rules: AnyRules, current: dict[int, float]) -> dict[str, Any]:
    standings = {player: replay.standing(player) for player in current}
    played = [standing.rating for standing in standings.values() if standing.matches] or [rules.centre]
    moves = biggest_first(current, {player: standing.rating for player, standing in standings.items()})
    return {"spread": pstdev(played), "drift": mean(played) - rules.centre, "movers": moves[:MOVERS_SHOWN]}
