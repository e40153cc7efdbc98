"""How well one rule set predicted, beside another."""

from typing import Any

from ratings.core import scoring
from ratings.core.scoring import ENOUGH, Prediction


def scores_of(predictions: list[Prediction], baseline: list[Prediction]) -> dict[str, Any]:
    difference = scoring.log_loss_difference(predictions, baseline)
    if predictions is baseline:
        verdict = "the baseline"
    elif difference is None or difference.n < ENOUGH:
        verdict = "too few matches to tell"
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
