"""How well one rule set predicted, beside another."""

from typing import Any

from ratings.core import scoring
from ratings.core.scoring import ENOUGH, Estimate, Prediction


def scores_of(predictions: list[Prediction], baseline: list[Prediction]) -> dict[str, Any]:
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
