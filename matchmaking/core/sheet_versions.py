"""Tells a later version of a sheet from another sheet, by the rows that they have in common."""

from collections.abc import Sequence

from more_itertools import locate, triplewise

from matchmaking.core.sheet_rows import Digests

# Fewer rows than this may well be alike by chance.
ENOUGH_IN_COMMON = 3


def is_later_version(
    earlier: Sequence[Digests], later: Sequence[Digests], *, is_undated: bool, is_named: bool
) -> bool:
    """A sheet that has gained a column, a name or another mode still has most of its rows."""
    needed = ENOUGH_IN_COMMON if is_named else 1
    if _share_most([row.reading for row in earlier], [row.reading for row in later], needed, is_undated):
        return True
    typed = [row.typed for row in earlier], [row.typed for row in later]
    return not is_named and _share_most(*typed, ENOUGH_IN_COMMON, is_undated)


def continues(earlier: Sequence[Digests], later: Sequence[Digests]) -> bool:
    """For rows with no dates. With only a few, one edit would hide that they belong together."""
    if min(len(earlier), len(later)) < 3 * ENOUGH_IN_COMMON:
        return True
    return _share_most([row.outcome for row in earlier], [row.outcome for row in later], 1, is_undated=True)


def start_of_run(run: Sequence[int], within: Sequence[int]) -> int | None:
    """Returns where all of `run` first stands in `within`, in the same order."""
    starts = locate(within, lambda first: first == run[0])
    return next((at for at in starts if within[at : at + len(run)] == run), None)


def _share_most(earlier: list[int], later: list[int], needed: int, is_undated: bool) -> bool:
    """A small club repeats its line-ups, so rows with no dates are compared three at a time."""
    in_threes = is_undated and min(len(earlier), len(later)) >= ENOUGH_IN_COMMON
    ours, theirs = (list(triplewise(rows)) if in_threes else rows for rows in (earlier, later))
    present = set(theirs)
    shared = sum(each in present for each in ours)
    return 2 * shared > min(len(ours), len(theirs)) and (in_threes or shared >= needed)
