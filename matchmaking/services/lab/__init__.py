"""Tries rule sets on history. Live ratings are not touched."""

from matchmaking.services.lab.comparing import compare_rule_sets
from matchmaking.services.lab.fitting import compare_models, fit_rule_set

__all__ = ["compare_models", "compare_rule_sets", "fit_rule_set"]
