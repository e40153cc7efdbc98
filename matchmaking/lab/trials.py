"""One rule set's replay of history, boiled down to what a comparison needs."""

from collections import deque
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from elefrac_admin.jobs.reporting import Progress
from matchmaking.core.aims import Aim, best_splits, preferred_split
from matchmaking.core.decisions import appraise
from matchmaking.core.parties import Member, Split, members, split_as_played
from matchmaking.core.preferences import RECENT_GAMES, Wishes, count_teammates, unlikeness
from matchmaking.core.splits import MAX_PLAYERS
from matchmaking.lobbies.aiming import aim_of
from matchmaking.lobbies.storage import balance_rules
from matchmaking.lobbies.wishes import kept_apart
from ratings.core.batches import RatedBatch
from ratings.core.fitting import training_size
from ratings.core.ledger import standings_before
from ratings.core.numbers import mean
from ratings.core.scoring import Prediction
from ratings.ledger.facts import read_batches
from ratings.ledger.full_replay import FullReplay
from ratings.models import Match, Player, RuleSet

# An even sample of this many lobbies puts their mean gap within a few percent.
MOST_LOBBIES_SPLIT = 2000
_FIGURES = ("gap_played", "gap_balanced", "favourite_balanced", "unlikeness", "teammates_again", "kept_apart")


class Trial(NamedTuple):
    rateable: int
    predictions: list[Prediction]
    balance: dict[str, float | None]
    # It holds each player with their rating and their number of matches.
    standings: list[tuple[int, float, int]]


def trial_of(
    rule_set: RuleSet, cutover: datetime | None, progress: Progress, *, with_splits: bool = True
) -> Trial:
    """Call it inside a snapshot. Team skill rates the matches before a cutover, but is not scored on them."""
    rateable = sum(
        int((batch.why_unrated(cutover) == "").sum()) for batch in read_batches(Match.objects.all())
    )
    first_scored = training_size(rateable)
    step = 1 + (rateable - first_scored - 1) // MOST_LOBBIES_SPLIT if rateable else 1
    history, seen = FullReplay(rule_set.rules, cutover, credits=rule_set.credits), 0
    predictions: list[Prediction] = []
    lobbies: list[tuple[Split, Aim]] = []
    for played in history.batches(progress):
        rated = played.where(played.batch.why_unrated(cutover) == "")
        numbers = seen - first_scored + np.arange(len(rated.unrated))
        chances, winners = rated.forecasts[numbers >= 0, 2], rated.batch.matches["winner"][numbers >= 0]
        predictions += map(Prediction, chances.tolist(), winners.tolist())
        if with_splits:
            lobbies += _as_played(rated.where((numbers >= 0) & (numbers % step == 0)), rule_set)
        seen += len(numbers)
    standings = []
    for player in Player.objects.values_list("pk", flat=True):
        now = history.engine.standing(player)
        standings.append((player, now.rating, now.matches))
    return Trial(rateable, predictions, _balance(lobbies, rule_set), standings)


def _as_played(rated: RatedBatch, rule_set: RuleSet) -> Iterator[tuple[Split, Aim]]:
    batch, rules = rated.batch, rule_set.rules
    edges = rule_set.rating_model.side_edge(batch.matches["side_edge"]).tolist()
    for match, (first, last), edge in zip(batch.records(), batch.spans(), edges, strict=True):
        if len(match.humans) <= MAX_PLAYERS:
            before = standings_before(rated.terms[first:last])
            played = split_as_played((h, Member.of(h.player, before[h.player], rules)) for h in match.humans)
            yield played, aim_of(rule_set, "" if match.winners_first else match.mode, edge)


def _balance(lobbies: list[tuple[Split, Aim]], rule_set: RuleSet) -> dict[str, float | None]:
    """Sets the lobbies as they were played beside what the rule set's balancer would make of them in turn."""
    rules, balance, apart = rule_set.rules, balance_rules(rule_set), kept_apart()
    figures: dict[str, list[float]] = {name: [] for name in _FIGURES}
    recent: deque[list[int]] = deque(maxlen=2 * RECENT_GAMES)
    for played, aim in lobbies:
        players = {member.player for member in members(played.parties)}
        wishes = Wishes([pair for pair in apart if players.issuperset(pair)], count_teammates(recent))
        closest = best_splits(played.parties, 1, rules, aim)[0]
        choice = preferred_split(closest, rules, aim, balance, wishes)
        split = choice.split if choice else closest
        split = split.swapped() if aim.is_better_swapped(split, rules) else split
        option = appraise(split, rules, aim)
        teammates = count_teammates([option.team_1, option.team_2])
        last_game = count_teammates(list(recent)[-2:])
        figures["gap_played"].append(aim.gap(played, rules))
        figures["gap_balanced"].append(aim.gap(split, rules))
        figures["favourite_balanced"].append(max(option.win_chance, 1 - option.win_chance))
        figures["unlikeness"].append(unlikeness(split))
        figures["teammates_again"] += [pair in teammates for pair in last_game if players.issuperset(pair)]
        figures["kept_apart"] += [(min(pair), max(pair)) not in teammates for pair in wishes.apart]
        recent += [option.team_1, option.team_2]
    return {name: mean(values) if values else None for name, values in figures.items()}
