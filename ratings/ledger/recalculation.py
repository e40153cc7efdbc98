"""Rating all of history again, while the site keeps working.

1. A new generation is announced, so that every change of facts from now on leaves it a mark.
2. History is replayed into it, in short transactions.
3. Under the lock, it replays the marked tail and replaces the live generation.
4. The old generation is deleted.

If the marks reach too far back to be replayed quickly, the generation goes live with them. Waiting for a
build that nothing disturbs could take for ever: one server with a slow clock disturbs them all.
"""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from more_itertools import consume

from elefrac_admin.db.bulk import refresh_statistics
from elefrac_admin.db.locks import process_lock
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, unobserved
from elefrac_admin.previews import basis_of, require_basis
from ratings.core.drift import DaySummaries
from ratings.ledger.comparison import Comparison, compare_with_live
from ratings.ledger.full_replay import FullReplay
from ratings.ledger.generations import (
    REBUILD_LOCK,
    discard_all_but_live,
    make_live,
    models_based_on,
    ratings_lock,
)
from ratings.ledger.snapshots import store_snapshots
from ratings.ledger.tail import Tail, replay_marked_tail
from ratings.ledger.writing import write_batch, write_player_ratings
from ratings.models import Generation, Match, MatchRating, Player, RuleSet
from ratings.models.derived import DerivedRow

# With fewer, no query plan is slow enough to matter.
MANY_MATCHES = 50_000


class NewCutover(NamedTuple):
    at: datetime | None


class Plan(NamedTuple):
    """What a recalculation changes, if anything."""

    # It undoes the switch to the rules that are live.
    going_back: bool = False
    cutover: NewCutover | None = None
    rule_set: int | None = None
    # If it is given, the rule set must still have it.
    fingerprint: str = ""

    def unsaved_generation(self, live: Generation) -> Generation:
        rule_set = RuleSet.objects.filter(pk=self.rule_set or live.rule_set_id).first()
        if rule_set is None:
            raise Refusal("That rule set has been deleted, so nothing was done.")
        if self.fingerprint not in ("", rule_set.fingerprint):
            raise Refusal(f"{rule_set} was edited meanwhile, so nothing was done. Preview it again.")
        return Generation(rule_set=rule_set, cutover=self.cutover.at if self.cutover else live.cutover)


SAME_RULES = Plan()


def recalculate(
    progress: Progress = unobserved,
    plan: Plan = SAME_RULES,
    basis: str | None = None,
    on_going_live: Callable[[Comparison], object] | None = None,
) -> Comparison:
    """Changes that come during it and are still not rated at its end are left to the next replay."""
    progress("Waiting for another recalculation")
    with process_lock(REBUILD_LOCK):
        comparison, is_up_to_date = _replace_live(progress, plan, basis, on_going_live)
        if not is_up_to_date:  # once more, which is enough unless old results keep coming
            _replace_live(progress, SAME_RULES, None, None)
    return comparison


def preview(progress: Progress = unobserved, plan: Plan = SAME_RULES) -> Comparison:
    """Works out what `recalculate` would do, and writes nothing."""
    live = Generation.live()
    planned = plan.unsaved_generation(live)
    history = FullReplay(planned.rules, planned.cutover)
    consume(history.batches(progress))
    return compare_with_live(history, _basis(live, planned))


def _basis(live: Generation, planned: Generation) -> str:
    return basis_of(live.basis, planned.rule_set.fingerprint)


def _replace_live(
    progress: Progress, plan: Plan, basis: str | None, on_going_live: Callable[[Comparison], object] | None
) -> tuple[Comparison, bool]:
    """Returns the comparison, and whether every change made meanwhile was rated."""
    discard_all_but_live()
    with ratings_lock():
        generation = plan.unsaved_generation(live := Generation.live())
        require_basis(basis, _basis(live, generation))
        RuleSet.objects.filter(pk=generation.rule_set_id).update(frozen=True)
        generation.save()
    comparison = compare_with_live(_build(generation, progress))
    progress("Going live")
    with ratings_lock():
        is_up_to_date = replay_marked_tail(generation) is not None
        if not is_up_to_date:
            # The old generation rated these at once, and they should not go missing. Every mark stays.
            Tail.of_marked_latest(generation).replay()
        if plan.going_back:
            RuleSet.objects.filter(pk=live.rule_set_id).update(was_undone=True)
        make_live(generation)
        if on_going_live:
            on_going_live(comparison)
    progress("Clearing away the old ratings")
    discard_all_but_live()
    return comparison, is_up_to_date


def _each_once(generation: Generation) -> QuerySet[Match]:
    """A match that is moved to a later time during the build would come up again."""
    changed = generation.stale_marks.filter(match_key__isnull=False).values("match_key")
    return Match.objects.exclude(
        pk__in=MatchRating.objects.filter(generation=generation, match__in=changed).values("match")
    )


def _build(generation: Generation, progress: Progress) -> FullReplay:
    history = FullReplay(generation.rules, generation.cutover, credits=generation.credits)
    adjustments = history.engine.adjustments
    summaries = DaySummaries(None, timezone.now().date(), generation.model, adjustments)
    for rated in history.batches(progress, _each_once(generation)):
        write_batch(generation, rated)
        summaries.add(rated.lines(generation.rules))
    progress("Storing ratings")
    people = list(Player.objects.filter(merged_into=None).order_by("pk").values_list("pk", flat=True))
    write_player_ratings(generation, history.engine, people, {}, history.last_played)
    store_snapshots(generation, summaries.finish())
    if history.matches >= MANY_MATCHES:
        refresh_statistics(*models_based_on(DerivedRow))
    return history
