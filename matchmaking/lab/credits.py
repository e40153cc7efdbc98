"""Credits in words, and those that the site's history supports."""

from elefrac_admin.errors import Refusal
from elefrac_admin.wording import number
from matchmaking.core.advantages import Advantages, supported_credits
from matchmaking.lab.suggestions import suggest_credits
from matchmaking.lobbies.storage import balance_rules
from matchmaking.models import Advice
from ratings.core.credits import Credits
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation, RuleSet, mode_label


def in_words(credits: Credits) -> str:
    parts = [
        (credits.short_side_credit, "for each missing player"),
        (credits.party_credit, "for each teammate in a party"),
        *(
            (abs(points), f"for side {1 if points > 0 else 2} in {mode_label(mode)}")
            for mode, points in sorted(credits.side_credits.items())
        ),
    ]
    return "; ".join(f"{number(points)} points {what}" for points, what in parts if points) or "none"


def credits_on_offer(live: RuleSet, advantages: Advantages) -> Credits | None:
    """Returns `None` if the live ones will do. While the advice names credits, there are no others."""
    if live.rating_model.values_parties:
        return None
    advice = Advice.objects.filter(live=live).select_related("rule_set").first()
    if advice and advice.rule_set and advice.is_about_credits:
        return advice.rule_set.credits
    present = balance_rules(live).credits
    supported = supported_credits(advantages, present)
    return None if supported == present else supported


def draft_with_credits(advantages: Advantages) -> RuleSet:
    with ratings_lock():
        live = Generation.live().rule_set
        credits = credits_on_offer(live, advantages)
        if credits is None:
            raise Refusal("The games do not support other credits than the live ones, so nothing was done.")
        return suggest_credits(live, credits)
