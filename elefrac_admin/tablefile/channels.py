"""A Discord bot's tables may hold several communities, told apart by `channel_id`."""

from collections import Counter
from collections.abc import Sequence

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable

CHANNELS_LISTED = 20


def choose_channels(of_rows: Sequence[str | None], asked: Sequence[str], counting: str) -> set[str | None]:
    """Returns the channels to read. `counting` says what the rows are."""
    rows = Counter(of_rows)
    listed = ", ".join(
        f"{printable(channel or 'none')} ({counting}: {count:,})"
        for channel, count in rows.most_common(CHANNELS_LISTED)
    )
    for channel in asked:
        if channel not in rows:
            held = f"It holds {listed}." if any(rows) else "It has no column channel_id."
            raise Refusal(f"The dump has no channel {printable(channel)}. {held}")
    if not asked and len(rows) > 1:
        raise Refusal(
            f"The dump holds several communities: {listed}. Choose with --channel ID, which may be repeated."
        )
    return set(asked or rows)
