"""What players can be told when the rules change. It holds no number, since ratings are hidden from them."""

from ratings.core.model import RatingModel


def note_for_players(model: RatingModel) -> str:
    others = model.what_counts()
    lines = [
        "We have changed how we estimate skill when we pick teams, and have worked through all past games "
        "again.",
        "Winning counts, and counts for more against a stronger team.",
    ]
    if others:
        lines.append(f"Where a game reports them, these count too: {'; '.join(others)}.")
    if model.rates_per_mode:
        lines.append("Each mode is judged by itself.")
    return " ".join([*lines, "The estimates stay hidden, and are only used to make games even."])
