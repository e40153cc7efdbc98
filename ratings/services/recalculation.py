"""Rating all of history again, while the site keeps working.

1. A new generation is announced, so that every change of facts from now on leaves it a mark.
2. History is replayed into it, in short transactions.
3. Under the lock, it takes in those marks and replaces the live generation.
4. The old generation is deleted.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from more_itertools import chunked

from elefrac_admin.db.locks import process_lock
from elefrac_admin.jobs.reporting import Progress, unobserved
from ratings.core.rating_models import AnyRules
from ratings.core.replay import Outcome, Replay
from ratings.models import Generation, Match, Player, RuleSet
from ratings.services import facts, ledger
from ratings.services.comparison import Comparison, Totals, compare_with_live
from ratings.services.generations import discard_all_but_live, make_live, ratings_lock
from ratings.services.rerating import Backlog
from ratings.services.snapshots import refresh_snapshots


class NewCutover(NamedTuple):
    at: datetime | None


def recalculate(
    progress: Progress = unobserved, new_cutover: NewCutover | None = None, rule_set: RuleSet | None = None
) -> Comparison:
    progress("Waiting for another recalculation")
    with process_lock("rebuild"):
        discard_all_but_live()
        with ratings_lock():
            live = Generation.live()
            cutover = new_cutover.at if new_cutover else live.cutover
            generation = Generation.objects.create(rule_set=rule_set or live.rule_set, cutover=cutover)

        replay, totals = full_replay(generation.rules, cutover), Totals()
        for outcomes in _play_all(replay, totals, progress):
            ledger.write_outcomes(generation, outcomes)
        players = list(Player.objects.values_list("pk", flat=True))
        ledger.write_player_ratings(generation, replay, players, {})
        progress("Drawing the drift")
        refresh_snapshots(generation)

        progress("Going live")
        with ratings_lock():
            Backlog(generation).clear()
            comparison = compare_with_live(generation, totals)
            make_live(generation)
        discard_all_but_live()
    return comparison


def preview(
    progress: Progress = unobserved, new_cutover: NewCutover | None = None, rule_set: RuleSet | None = None
) -> Comparison:
    """What `recalculate` would change. Writes nothing."""
    live = Generation.live()
    replay, totals = (
        full_replay((rule_set or live.rule_set).rules, new_cutover.at if new_cutover else live.cutover),
        Totals(),
    )
    for _ in _play_all(replay, totals, progress):
        pass
    return compare_with_live(replay, totals)


def outcomes_in_memory(rules: AnyRules, cutover: datetime | None, progress: Progress) -> Iterator[Outcome]:
    """All of history under any rules, for analysis. Writes nothing."""
    return chain.from_iterable(_play_all(full_replay(rules, cutover), Totals(), progress))


def full_replay(rules: AnyRules, cutover: datetime | None) -> Replay:
    return Replay(rules, facts.read_origins(rules, cutover), cutover, adjustments=facts.read_adjustments())


def _play_all(replay: Replay, totals: Totals, progress: Progress) -> Iterator[list[Outcome]]:
    expected = Match.objects.count()
    progress("Replaying matches", 0, expected)
    for outcomes in chunked(
        map(replay.play, facts.read_matches(Match.objects.all())), facts.MATCHES_PER_READ
    ):
        totals.add(outcomes)
        yield outcomes
        progress("Replaying matches", totals.matches, max(expected, totals.matches))
