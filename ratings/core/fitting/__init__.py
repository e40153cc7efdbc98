"""Predicts history under any model, and fits its constants to it."""

from ratings.core.fitting.tuning import MOST_MATCHES_FITTED, History, fit, training_size

__all__ = ["MOST_MATCHES_FITTED", "History", "fit", "training_size"]
