"""One rule set's replay of history, boiled down to what a comparison needs."""

from array import array
from typing import Any

from more_itertools import side_effect

from elefrac_admin.jobs.reporting import Progress, unobserved
from matchmaking.core.aims import best_splits
from matchmaking.core.decisions import appraise
from matchmaking.core.health.trials import prediction_of
from matchmaking.core.parties import Member, split_as_played
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.services.lab.history import Digest, History
from matchmaking.services.lobbies.storage import balance_rules
from ratings.core import fitting
from ratings.core.numbers import mean
from ratings.core.rating_models import draw_excess
from ratings.core.replay import Outcome
from ratings.models import Player, RuleSet
from ratings.services.facts.reading import MATCHES_PER_READ
from ratings.services.ledger.recalculation import full_replay


def trial_of(rule_set: RuleSet, history: History, progress: Progress = unobserved) -> dict[str, Any]:
    """In a form that JSON can hold, since another worker may have asked for it."""
    stage, rateable = f"Replaying under {rule_set}"[:100], history.count_rateable()
    replay, digest = full_replay(rule_set.rules, history.cutover), Digest(rateable)
    predictions, balance = [], _Balance(rule_set)
    outcomes = map(replay.play, side_effect(digest.add, history.matches()))
    # Team skill rates the matches before a cutover too, but no rule set is scored on them.
    for number, outcome in enumerate(o for o in outcomes if history.is_rateable(o.match)):
        if number % MATCHES_PER_READ == 0:
            progress(stage, number, max(number, rateable))
        if number >= fitting.training_size(rateable):
            predictions.append(prediction_of(outcome))
            balance.add(outcome)
    standings = {player: replay.standing(player) for player in Player.objects.values_list("pk", flat=True)}
    return {
        "history": str(digest),
        "rules": rule_set.fingerprint,
        "rateable": rateable,
        "predictions": predictions,
        "balance": balance.means(),
        "standings": [(player, now.rating, now.matches) for player, now in standings.items()],
    }


class _Balance:
    """The lobbies as they were played, and as a rule set's balancer would split them."""

    def __init__(self, rule_set: RuleSet) -> None:
        self._rules, self._balance = rule_set.rules, balance_rules(rule_set)
        self._figures = {name: array("d") for name in ("gap_played", "gap_balanced", "favourite_balanced")}

    def add(self, outcome: Outcome) -> None:
        members = (
            Member(line.player, line.rating_before, line.rd_before, draw_excess(previous, self._rules))
            for line, previous in zip(outcome.changes, outcome.previous, strict=True)
        )
        played = split_as_played(zip(outcome.match.humans, members, strict=True))
        if sum(played.sizes) <= MAX_PLAYERS:
            chosen = appraise(best_splits(played.parties, 1, self._rules, self._balance)[0], self._rules)
            self._figures["gap_played"].append(played.gap())
            self._figures["gap_balanced"].append(chosen.gap)
            self._figures["favourite_balanced"].append(max(chosen.win_chance, 1 - chosen.win_chance))

    def means(self) -> dict[str, float | None]:
        return {name: mean(values) if values else None for name, values in self._figures.items()}
