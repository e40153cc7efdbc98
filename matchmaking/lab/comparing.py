"""Sets rule sets beside the live one."""

from collections.abc import Sequence
from statistics import pstdev
from typing import Any

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from matchmaking.lab.trials import Trial, trial_of
from ratings.core import scoring
from ratings.core.numbers import mean
from ratings.core.scoring import ENOUGH, Prediction
from ratings.ledger.comparison import biggest_first
from ratings.models import Generation, PlayerRating, RuleSet

MOVERS_SHOWN = 5


def compare_rule_sets(
    rule_sets: Sequence[RuleSet], progress: Progress, *, ignore_cutover: bool = True
) -> Report:
    """Scores each beside the live one, on the last 40% of the matches, which no fit has seen."""
    live = Generation.live()
    compared = list(dict.fromkeys([live.rule_set, *rule_sets]))
    cutover = None if ignore_cutover else live.cutover
    progress("Replaying matches")  # Nobody would see it from inside the snapshot.
    with read_snapshot():
        trials = [trial_of(rule_set, cutover, progress) for rule_set in compared]
    scored = len(trials[0].predictions)
    if not scored:
        raise Refusal("There is no rated match to compare them on.")

    columns = _columns(compared, trials, live)
    summary = f"Compared on the last {scored:,} of {trials[0].rateable:,} rated matches."
    notes = [f"{column['name']}: {column['verdict']}." for column in columns[1:]]
    if any(rule_set.credits for rule_set in compared):
        notes.append("Credits that were measured on these same matches look a little better than they are.")
    if ignore_cutover and live.rated_from:
        notes.append("The cutover was ignored, for the live rules too, so that all history counts.")
    return Report(summary, notes, {"columns": columns, "live": live.basis})


def why_outdated(details: dict[str, Any]) -> str:
    """Says why a comparison no longer holds.

    More matches do not outdate one, since it says how many it was made on.
    """
    live, columns = Generation.live(), details["columns"]
    if details["live"] != live.basis:
        return "The live rules or the cutover have changed since. Compare again."
    stored = RuleSet.objects.in_bulk([column["key"] for column in columns])
    for column in columns:
        rule_set = stored.get(column["key"])
        if rule_set is None:
            return f"{column['name']} has been deleted since."
        if column["fingerprint"] != rule_set.fingerprint:
            return f"{rule_set} has been edited since. Compare again."
    return ""


def _columns(rule_sets: Sequence[RuleSet], trials: Sequence[Trial], live: Generation) -> list[dict[str, Any]]:
    """The first rule set is the baseline."""
    listed = set(PlayerRating.objects.filter(generation=live).values_list("player", flat=True))
    current = {player: rating for player, rating, _ in trials[0].standings if player in listed}
    columns = []
    for rule_set, trial in zip(rule_sets, trials, strict=True):
        centre = rule_set.rules.centre
        played = [rating for _, rating, matches in trial.standings if matches] or [centre]
        moves = biggest_first(current, {player: rating for player, rating, _ in trial.standings})
        columns.append(
            {
                "name": rule_set.name,
                "key": rule_set.pk,
                "fingerprint": rule_set.fingerprint,
                "cautions": rule_set.rating_model.cautions(),
                **scores_of(trial.predictions, trials[0].predictions),
                "given": mean([max(p.chance, 1 - p.chance) for p in trial.predictions if p.winner] or [0.5]),
                **trial.balance,
                "spread": pstdev(played),
                "drift": mean(played) - centre,
                "movers": moves[:MOVERS_SHOWN],
            }
        )
    return columns


def scores_of(predictions: list[Prediction], baseline: list[Prediction]) -> dict[str, Any]:
    difference = scoring.log_loss_difference(predictions, baseline)
    if predictions is baseline:
        verdict = "the baseline"
    elif difference is None or difference.n < ENOUGH:
        verdict = "too few matches to tell"
    elif predictions == baseline:
        verdict = "predicts exactly the same"
    elif difference.low <= 0 <= difference.high:
        verdict = "within noise"
    else:
        verdict = "predicts better" if difference.value < 0 else "predicts worse"

    estimates = {
        "log_loss": scoring.log_loss(predictions),
        "accuracy": scoring.accuracy(predictions),
        "brier": scoring.brier(predictions),
        "difference": difference,
    }
    values = {name: e and e.value for name, e in estimates.items()}
    intervals = {f"{name}_interval": e and [e.low, e.high] for name, e in estimates.items()}
    return {"matches": difference.n if difference else 0, **values, **intervals, "verdict": verdict}
