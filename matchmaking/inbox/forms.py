"""The form in which an admin corrects a held result."""

import json
from typing import Any

from django import forms

from elefrac_admin.errors import Refusal
from elefrac_admin.logs import printable
from elefrac_admin.names import tidy_name
from elefrac_admin.web.fields import MomentField
from matchmaking.models import ReceivedResult
from matchmaking.results.bodies import ResultIn, ScoreLineIn
from matchmaking.results.reading import MATCH_FIELDS, RATED_LINE_FIELDS, read_result
from matchmaking.servers.request_fields import NotAResult, is_blank, read_fields
from ratings.core.records import SIDES, Result
from ratings.models import mode_choices
from ratings.players.finding import accounts_called

ALWAYS_SHOWN = ("player_id", "team", "result")
LONGEST_SHOWN = 300
LABELS = {
    "match_id": "Match id",
    "player_id": "Id",
    "team": "Side",
    "party_id": "Party",
    "is_bot": "Bot",
    "pvp_stats": "Stats are against humans",
}
_FLAGS = dict.fromkeys(("left", "joined_late", "is_bot", "pvp_stats"), (("true", "Yes"), ("false", "No")))
CHOICES: dict[str, Any] = _FLAGS | {
    "team": [(str(side), side) for side in SIDES],
    "result": [(result.value, result.title()) for result in Result],
}


class MendForm(forms.Form):
    """Each field is named by its path in the body. One that is left alone keeps the value that was sent."""

    def __init__(self, result: ReceivedResult, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._result, self._sent = result, result.sent
        self._players = [entry if isinstance(entry, dict) else {} for entry in self._sent["players"]]
        self._columns = [
            name
            for name in RATED_LINE_FIELDS
            if name in ALWAYS_SHOWN or any(not is_blank(entry.get(name)) for entry in self._players)
        ]
        self._flaws_as_sent = dict(read_result(self._sent, result.received_at).flaws)

        values, _ = read_fields(ResultIn, self._sent, only=MATCH_FIELDS)
        for name in ("match_id", "mode", "pvp_stats"):
            self.fields[name] = _field(name, values.get(name, self._sent.get(name)))
        sent_time = _shown(self._sent.get("played_at")) or "nothing"
        self.fields["played_at"] = MomentField(
            label="Ended",
            required=False,
            initial=values.get("played_at"),
            help_text=f"In your time zone. The server sent {sent_time}.",
        )

        for position, entry in enumerate(self._players):
            values, _ = read_fields(ScoreLineIn, entry)
            row = {name: _field(name, values.get(name, entry.get(name))) for name in self._columns}
            row["drop"] = forms.BooleanField(label="Leave out", required=False)
            for name, field in row.items():
                field.widget.attrs["aria-label"] = f"{_who(position, entry)}: {field.label}"
                self.fields[f"players.{position}.{name}"] = field

    def headings(self) -> list[str]:
        return [_label(name) for name in self._columns]

    def match_fields(self) -> list[tuple[forms.BoundField, str]]:
        return [self._with_problem(name) for name in MATCH_FIELDS]

    def rows(self) -> list[tuple[str, list[tuple[forms.BoundField, str]]]]:
        return [
            (
                _who(position, entry),
                [self._with_problem(f"players.{position}.{name}") for name in (*self._columns, "drop")],
            )
            for position, entry in enumerate(self._players)
        ]

    def clean(self) -> None:
        self._find_typed_players()
        if self.errors:
            return
        # An unknown mode needs no change, once an admin has added it.
        if not self.changed_data and (self._flaws_as_sent or not self._result.flaws):
            raise forms.ValidationError("Nothing is changed yet.")
        try:
            flaws = read_result(self.body(), self._result.received_at).flaws
        except NotAResult as refusal:
            raise forms.ValidationError(f"{refusal}.") from None
        kept = self._kept_positions()
        for path, message in flaws:
            if path.startswith("players."):  # the rows that were dropped have shifted the others
                _, position, name = path.split(".")
                path = f"players.{kept[int(position)]}.{name}"
            self.add_error(path, message)
        if flaws:
            self.add_error(None, "It still has a flaw, so nothing was saved.")

    def body(self) -> dict[str, Any]:
        players = [self._mended_entry(position) for position in self._kept_positions()]
        return self._sent | self._changes("", MATCH_FIELDS) | {"players": players}

    def _find_typed_players(self) -> None:
        """An id that fits nobody stays as it was typed, and is a new player's."""
        for position in self._kept_positions():
            path = f"players.{position}.player_id"
            typed, is_bot = self.cleaned_data.get(path), self.cleaned_data.get(f"players.{position}.is_bot")
            if typed and path in self.changed_data and is_bot != "true":
                try:
                    if account := accounts_called([typed]).get(typed):
                        self.cleaned_data[path] = account.external_id
                except Refusal as refusal:
                    self.add_error(path, str(refusal))

    def _mended_entry(self, position: int) -> dict[str, Any]:
        entry, changes = self._players[position], self._changes(f"players.{position}.", self._columns)
        if "player_id" in changes:  # A name belongs to the id that it was sent with.
            entry = {
                name: value for name, value in entry.items() if name not in ("player_name", "discord_id")
            }
        return entry | changes

    def _kept_positions(self) -> list[int]:
        return [n for n in range(len(self._players)) if not self.cleaned_data[f"players.{n}.drop"]]

    def _changes(self, prefix: str, names: Any) -> dict[str, Any]:
        entered = {
            name: self.cleaned_data[prefix + name] for name in names if prefix + name in self.changed_data
        }
        if entered.get("played_at"):
            entered["played_at"] = entered["played_at"].isoformat()
        return entered

    def _with_problem(self, path: str) -> tuple[forms.BoundField, str]:
        problem = (
            " ".join(map(str, self[path].errors)) if self.is_bound else self._flaws_as_sent.get(path, "")
        )
        if problem:
            self.fields[path].widget.attrs["aria-invalid"] = "true"
        return self[path], problem


def _field(name: str, value: object) -> forms.Field:
    shown = _shown(value)
    shared: dict[str, Any] = {"label": _label(name), "initial": shown, "required": False}
    if name not in (*CHOICES, "mode"):
        return forms.CharField(**shared)
    choices = [("", "–"), *(mode_choices() if name == "mode" else CHOICES[name])]
    # What was sent stays among them, so that it is seen.
    return forms.ChoiceField(
        choices=choices if shown in dict(choices) else [*choices, (shown, shown)], **shared
    )


def _shown(value: object) -> str:
    if value is None:
        return ""
    text = str(value) if isinstance(value, str) else json.dumps(value).removesuffix(".0")
    return printable(text[:LONGEST_SHOWN]).replace("\n", r"\n").strip()


def _label(name: str) -> str:
    return LABELS.get(name) or name.replace("_", " ").capitalize()


def _who(position: int, entry: dict[str, Any]) -> str:
    name = entry.get("player_name")
    tidied = tidy_name(name) if isinstance(name, str) else ""
    return tidied or _shown(entry.get("player_id")) or f"Row {position + 1}"
