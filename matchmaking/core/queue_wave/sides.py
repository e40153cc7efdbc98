"""Step 7: splits one lobby, and records why."""

from collections.abc import Sequence

from matchmaking.core.decisions import RUNNERS_UP, Decision, Handicap, WaveTerms, record_choice
from matchmaking.core.queue_wave.rules import WaveRules
from matchmaking.core.queue_wave.tickets import Ticket
from matchmaking.core.splits import closest_equal_splits, count_mirrored_splits
from ratings.core.catalogue import AnyRules


def decide_sides(
    tickets: Sequence[Ticket], match_id: str, rating_rules: AnyRules, rules: WaveRules
) -> Decision:
    """The handicaps choose the split, but the record holds the real ratings."""
    real = {ticket.matched_party(rules): ticket.party for ticket in tickets}
    matched = list(real)
    mirrored_splits = count_mirrored_splits(matched)
    best = closest_equal_splits(matched, 1 + RUNNERS_UP, mirrored=mirrored_splits > 0)
    handicaps = [
        Handicap(entrant.player, entrant.level, points)
        for ticket in tickets
        for entrant in ticket.entrants
        if entrant.level and (points := rules.handicap(entrant.level))
    ]
    return record_choice(
        list(real.values()),
        [split.map(real.__getitem__) for split in best],
        match_id,
        rating_rules,
        wave=WaveTerms(mirrored_splits, handicaps, matched_gap=best[0].gap()),
    )
