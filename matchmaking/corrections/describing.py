"""Corrections, put into words."""

from typing import Any, NamedTuple

from elefrac_admin.models import current_site
from elefrac_admin.wording import BLANK, score
from ratings.models import Correction, Match, Player

LABELS = {"team": "side", "team_1_score": "side 1's score", "team_2_score": "side 2's score"}


class EditRow(NamedTuple):
    subject: Player | str
    field: str
    reported: str
    corrected: str
    # It is the field's name in `Correction.changes`.
    name: str

    @property
    def what(self) -> str:
        if isinstance(self.subject, Player):
            return f"{self.subject}'s {self.field}"
        return self.field if self.name in LABELS else f"the {self.field}"

    @property
    def is_of_the_result(self) -> bool:
        return self.name in ("winner", "team", "team_1_score", "team_2_score")


def edit_rows(correction: Correction) -> list[EditRow]:
    changes, was = correction.changes, correction.changes.get("was", {})
    rows = []
    if "winner" in changes:
        winners = dict(Match._meta.get_field("winner").choices or [])
        before, after = winners.get(was["winner"], BLANK), winners[changes["winner"]]
        rows.append(EditRow("The match", "result", str(before), str(after), "winner"))
    for field, value in changes.get("details", {}).items():
        if value != was["details"][field]:
            rows.append(
                EditRow("The match", _label(field), _shown(was["details"][field]), _shown(value), field)
            )
    players = Player.with_hidden.in_bulk(map(int, changes.get("lines", {})))
    for account, values in changes.get("lines", {}).items():
        for field, value in values.items():
            old = was["lines"][account][field]
            rows.append(EditRow(players[int(account)], _label(field), _shown(old), _shown(value), field))
    return rows


def _label(field: str) -> str:
    site = current_site()
    usual = LABELS.get(field, field.replace("_", " "))
    return site.stat_words.get(field, usual).lower()


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value or BLANK if isinstance(value, str) else score(value)
