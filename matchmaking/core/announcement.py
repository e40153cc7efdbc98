"""What players can be told when the rules change. It holds no number, since ratings are hidden from them."""

from matchmaking.core.rules import BalanceRules
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.model import RatingModel

# Each completes "Matchmaking now ...", or "no longer".
_WHAT_OPTIONS_DO = {
    "short_side_credit": "makes up for a team that is a player short",
    "party_credit": "allows for friends who queue together",
    "side_credits": "allows for one side being easier to win on",
    "even_chance": "aims to give both teams the same chance",
    "variety_within": "mixes up recent teammates",
    "spread_within": "matches the teams player for player",
    "ignore_keep_apart": "ignores requests to keep two players apart",
}


def note_for_players(old: AnyRules, old_balance: BalanceRules, new: AnyRules, balance: BalanceRules) -> str:
    """The note is empty if nothing changes that a player could notice."""
    about_teams = _about_teams(old_balance, balance)
    # How long a rating is called provisional changes no rating.
    if type(old) is not type(new) or old._replace(provisional_matches=new.provisional_matches) != new:
        hidden = "The estimates stay hidden, and are only used to make games even."
        return " ".join([*_about_skill(model_of(new)), *about_teams, hidden])
    if not about_teams:
        return ""
    return " ".join(
        ["We have changed how teams are picked.", *about_teams, "Nobody's skill estimate changes."]
    )


def _about_teams(old: BalanceRules, new: BalanceRules) -> list[str]:
    lines = []
    for option, words in _WHAT_OPTIONS_DO.items():
        before, after = getattr(old, option), getattr(new, option)
        if before and after and before != after:
            lines.append(f"We have adjusted how matchmaking {words}.")
        elif after and not before:
            lines.append(f"Matchmaking now {words}.")
        # An even chance allows for all that a credit did.
        elif before and not after and not (new.even_chance and "credit" in option):
            lines.append(f"Matchmaking no longer {words}.")
    return lines


def _about_skill(model: RatingModel) -> list[str]:
    lines = [
        "We have changed how we estimate skill when we pick teams, and have worked through all past games "
        "again.",
        "Winning counts, and counts for more against a stronger team.",
    ]
    if others := model.what_counts():
        lines.append(f"Where a game reports them, these count too: {'; '.join(others)}.")
    if model.rates_per_mode:
        lines.append("Each mode is judged by itself.")
    return lines
