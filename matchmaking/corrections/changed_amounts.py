"""Says so when a correction moved ratings by other amounts than its preview showed."""

from collections.abc import Mapping

from elefrac_admin.wording import counted
from matchmaking.corrections.preview import Effect

UNKNOWN = (
    "History grew or changed after these figures were worked out, so the amounts that it gave may differ. "
    "The players' pages have them."
)


def why_amounts_moved(shown: Effect, done: Effect, seen: Mapping[str, float] | None = None) -> str:
    """`seen` holds the amounts on the sender's page, whose preview a colleague may have renewed since."""
    if not done.has_latest_figures:
        return UNKNOWN
    before, after = shown.amounts if seen is None else seen, done.amounts
    if before == after and shown.players == done.players:
        return ""
    why = "history has grown or changed since, and all of it is rated again"
    if (more := done.knock_on_matches - shown.knock_on_matches) > 0:
        why = f"it now reaches {counted(more, 'more match', 'more matches')}, which came in since"
    sentence = f"The amounts moved after the preview, because {why}."
    if moved := [player for player in before if player in after and before[player] != after[player]]:
        most = max(moved, key=lambda player: abs(before[player] - after[player]))
        figures = f"{before[most]:+.2f} was shown, and {after[most]:+.2f} given".replace("-", "−")
        sentence += f" For the listed player whose amount moved most, {figures}."
    return sentence
