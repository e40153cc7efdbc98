"""What is said of a switch of rules: how the new ones score here, and what players can be told."""

from typing import Any

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.jobs.reporting import Progress
from matchmaking.core.announcement import note_for_players
from matchmaking.lab.comparing import scores_of
from matchmaking.lab.credits import in_words
from matchmaking.lab.trials import trial_of
from matchmaking.lobbies.storage import balance_rules
from ratings.core import scoring
from ratings.models import RuleSet


def notes_on(live: RuleSet, chosen: RuleSet) -> list[str]:
    notes, credits = [f"Rules: {chosen}."], balance_rules(chosen).credits
    if credits or balance_rules(live).credits:
        notes.append(f"Credits: {in_words(credits)}.")
    return notes + chosen.rating_model.cautions()


def note_on(live: RuleSet, chosen: RuleSet) -> str:
    return note_for_players(live.rules, balance_rules(live), chosen.rules, balance_rules(chosen))


def score_on_history(live: RuleSet, chosen: RuleSet, progress: Progress) -> dict[str, Any]:
    """Scores both just as the lab's comparison does."""
    progress("Scoring the rules")
    with read_snapshot():
        ours, theirs = (
            trial_of(one, None, progress, with_splits=False).predictions for one in (live, chosen)
        )
    scores, coin = scores_of(theirs, ours), scoring.log_loss.coin_flip
    return scores | {
        "live_log_loss": scores_of(ours, ours)["log_loss"],
        "coin": coin,
        "is_worse_than_a_coin": scores["matches"] >= scoring.ENOUGH and scores["log_loss"] > coin,
        "has_new_credits": bool(chosen.credits) and chosen.credits != live.credits,
    }
