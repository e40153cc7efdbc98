"""Sets rule sets beside the live one."""

from collections.abc import Sequence
from datetime import datetime
from statistics import pstdev
from typing import Any

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.sharing import offered, results_of, shareable
from matchmaking.services.lab.history import History
from matchmaking.services.lab.scores import scores_of
from matchmaking.services.lab.trials import trial_of
from ratings.core.numbers import mean
from ratings.core.rating_models import AnyRules
from ratings.core.scoring import Prediction
from ratings.models import Generation, PlayerRating, RuleSet
from ratings.services.ledger.comparison import biggest_first

MOVERS_SHOWN = 5


@shareable
def try_rule_set(rule_set: int, cutover: str | None, last_match: int) -> dict[str, Any]:
    history = History(datetime.fromisoformat(cutover) if cutover else None, last_match)
    return trial_of(RuleSet.objects.get(pk=rule_set), history)


def compare_rule_sets(
    rule_sets: Sequence[RuleSet], progress: Progress, *, ignore_cutover: bool = True
) -> Report:
    """Each beside the live one, on the last 40% of the matches, which no fit has seen."""
    live = Generation.live()
    compared = list(dict.fromkeys([live.rule_set, *rule_sets]))
    trials = _trials(compared, History.so_far(None if ignore_cutover else live.cutover), progress)
    if not (scored := len(trials[0]["predictions"])):
        raise Refusal("There is no rated match to compare them on.")

    columns = _columns(compared, trials, live)
    summary = f"Compared on the last {scored:,} of {trials[0]['rateable']:,} rated matches."
    notes = [f"{column['name']}: {column['verdict']}." for column in columns[1:]]
    if ignore_cutover and live.rated_from:
        notes.append("The cutover was ignored, for the live rules too, so that all history counts.")
    return Report(summary, notes, {"columns": columns, "live": live.basis})


def why_outdated(details: dict[str, Any]) -> str:
    """Of a comparison. More matches do not outdate one, since it says how many it was made on."""
    live, columns = Generation.live(), details["columns"]
    if columns[0]["key"] != live.rule_set_id or details.get("live", live.basis) != live.basis:
        return "The live rules or the cutover have changed since. Compare again."
    stored = RuleSet.objects.in_bulk([column["key"] for column in columns])
    for column in columns:
        if (rule_set := stored.get(column["key"])) is None:
            return f"{column['name']} has been deleted since."
        if "fingerprint" not in column and not rule_set.frozen:
            return f"{rule_set} may have been edited since. Compare again."
        if column.get("fingerprint", rule_set.fingerprint) != rule_set.fingerprint:
            return f"{rule_set} has been edited since. Compare again."
    return ""


def _trials(rule_sets: Sequence[RuleSet], history: History, progress: Progress) -> list[dict[str, Any]]:
    """All of the same history, though any worker that is free may do one."""
    by_key = {rule_set.pk: rule_set for rule_set in rule_sets}
    scope = {"cutover": history.cutover and history.cutover.isoformat(), "last_match": history.last_match}
    with offered(try_rule_set, [{"rule_set": key, **scope} for key in by_key]) as parts:
        trials = results_of(parts, lambda rule_set, **_: trial_of(by_key[rule_set], history, progress))

    def holds(trial: dict[str, Any], rule_set: RuleSet, digest: str) -> bool:
        return (trial["history"], trial["rules"]) == (digest, rule_set.fingerprint)

    tried = list(zip(trials, rule_sets, strict=True))
    if all(holds(*pair, trials[0]["history"]) for pair in tried):
        return trials
    # A correction or an edit came between one reading and another.
    with read_snapshot():
        now = history.digest()
        return [
            trial if holds(trial, rule_set, now) else trial_of(rule_set, history, progress)
            for trial, rule_set in tried
        ]


def _columns(
    rule_sets: Sequence[RuleSet], trials: Sequence[dict[str, Any]], live: Generation
) -> list[dict[str, Any]]:
    """The first is the baseline."""
    listed = set(PlayerRating.objects.filter(generation=live).values_list("player", flat=True))
    current = {player: rating for player, rating, _ in trials[0]["standings"] if player in listed}
    predictions = [[Prediction(*made) for made in trial["predictions"]] for trial in trials]
    return [
        {"name": rule_set.name, "key": rule_set.pk, "fingerprint": rule_set.fingerprint}
        | scores_of(made, predictions[0])
        | trial["balance"]
        | _ratings(trial["standings"], rule_set.rules, current)
        for rule_set, trial, made in zip(rule_sets, trials, predictions, strict=True)
    ]


def _ratings(
    standings: Sequence[tuple[int, float, int]], rules: AnyRules, current: dict[int, float]
) -> dict[str, Any]:
    played = [rating for _, rating, matches in standings if matches] or [rules.centre]
    moves = biggest_first(current, {player: rating for player, rating, _ in standings})
    return {"spread": pstdev(played), "drift": mean(played) - rules.centre, "movers": moves[:MOVERS_SHOWN]}
