"""Predicts history under either model, and fits either model's constants to it."""

from ratings.core.fitting.predicting import predict, predictor
from ratings.core.fitting.tuning import MOST_MATCHES_FITTED, fit, training_size

__all__ = ["MOST_MATCHES_FITTED", "fit", "predict", "predictor", "training_size"]
