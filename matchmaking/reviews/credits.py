"""Says which side has which credit in one split, and why."""

from elefrac_admin.wording import counted, number
from matchmaking.core.aims import Aim, teammate_lead
from matchmaking.core.parties import Split
from ratings.core.catalogue import AnyRules
from ratings.models import mode_label

# A smaller credit would show as 0.
LEAST_SHOWN = 0.5


def credits_in(split: Split, aim: Aim, rules: AnyRules, mode: str) -> list[str]:
    size_1, size_2 = split.sizes
    lacking = f"the other side is {counted(abs(size_1 - size_2), 'player')} short"
    each = f"at {number(aim.short_side_credit)} for each missing player"
    teammates = teammate_lead(split)
    in_parties = (
        f"side {1 if teammates > 0 else 2}'s players queued with {abs(teammates):.2f} more teammates on "
        f"average, at {number(aim.party_credit)} for each"
    )
    credits = [
        (aim.short_side_credit * (size_1 - size_2), f"{lacking}, {each}"),
        (aim.party_credit * teammates, in_parties),
        (aim.for_side_1(split.parties, rules), f"it is the better side to have in {mode_label(mode)}"),
    ]
    return [
        f"Side {1 if points > 0 else 2} counts as {number(abs(points))} points stronger, because {why}."
        for points, why in credits
        if abs(points) >= LEAST_SHOWN
    ]
