"""The menus with which an admin says what a file's columns and words mean."""

import hashlib
from typing import Any

from django import forms

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.tablefile.source import Source
from matchmaking.imports.forms.uploads import MatchesUploadForm
from matchmaking.imports.layouts import PLAYER_ROWS, SHAPES, SHEET, WINNERS_SHEET, names_in
from matchmaking.imports.mapping import AS_WRITTEN, NEW_MODE, Mapping, Word, proposed_columns
from ratings.core.records import Mode
from ratings.models import added_modes, mode_choices
from ratings.modes.editing import MAX_NAME_LENGTH

EMPTY = "(empty)"
_SIDES = [("1", "Side 1"), ("2", "Side 2")]
_MEANINGS = {
    "team": [*_SIDES, (EMPTY, "No side")],
    "result": [("win", "Win"), ("loss", "Loss"), ("draw", "Draw"), (EMPTY, "No result")],
    "winner": [*((side, f"{label} won") for side, label in _SIDES), ("draw", "Draw"), (EMPTY, "No result")],
}
_GROUPS = {
    "In any file": names_in(SHEET) & names_in(PLAYER_ROWS),
    "With a row for each match": names_in(SHEET) - names_in(PLAYER_ROWS),
    "With winners and losers": names_in(WINNERS_SHEET) - names_in(SHEET),
    "With a row for each player": names_in(PLAYER_ROWS) - names_in(SHEET),
}
_COLUMNS = [
    ("", "Ignore it"),
    *((group, [(n, n) for n in sorted(names)]) for group, names in _GROUPS.items()),
]
_OURS = set().union(*map(names_in, SHAPES))
_FILE_OPTIONS = ("time_zone", "date_order", "decimal", "names_between", "source_name", "in_order")


class MappingForm(JobForm):
    mode = forms.ChoiceField(
        label="Mode of the rows that name none",
        choices=lambda: [("", "None"), *mode_choices()],
        required=False,
    )
    new_mode = forms.CharField(label="Or a new mode, called", max_length=MAX_NAME_LENGTH, required=False)

    def __init__(self, source: Source, survey: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.columns = []
        for position, (title, ours) in enumerate(
            zip(survey["titles"], proposed_columns(source, survey), strict=True)
        ):
            name = f"column-{position}"
            widget = forms.Select({"aria-label": f"Read {title} as"})
            self.fields[name] = forms.ChoiceField(
                choices=_COLUMNS, required=False, disabled=not title, widget=widget, initial=ours or None
            )
            self.columns.append((title, self[name]))
        chosen = [field.value() if field.value() in _OURS else "" for _, field in self.columns]
        self._mapping = Mapping(source, survey, chosen)
        self.is_sheet = self._mapping.shape is not PLAYER_ROWS
        self._words = {self._add_menu(word): word.written for word in self._mapping.words()}
        self.words = [self[name] for name in self._words]

        upload_fields = MatchesUploadForm().fields
        for name in _FILE_OPTIONS:
            self.fields[name], self.initial[name] = upload_fields[name], getattr(source, name)
        self.initial["in_order"] = source.in_order or not self._mapping.has("played_at")
        usual = "" if self._mapping.has("mode") else next(iter(added_modes()), Mode.DOMINION.value)
        self.initial["new_mode" if source.mode in source.new_modes else "mode"] = source.mode or usual
        self.options = [self[name] for name in ("mode", "new_mode", *_FILE_OPTIONS)]

    def clean(self) -> None:
        chosen = self.cleaned_data
        try:
            self._mapping.check(in_order=chosen.get("in_order", False))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if not (self._mapping.has("mode") or chosen.get("mode") or chosen.get("new_mode")):
            self.add_error("mode", "No column names a mode, so choose one here.")
        if unseen := [name for name in self._words if name not in self.data]:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data.update({name: self.fields[name].initial for name in unseen})
            raise forms.ValidationError("Those columns hold other words. Check what each means, and go on.")

    def parameters(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        meanings = [
            (word, "" if chosen[name] == EMPTY else chosen[name] or AS_WRITTEN)
            for name, word in self._words.items()
        ]
        mode = chosen["new_mode"] or chosen["mode"]
        source = self._mapping.as_source(meanings, mode, is_new_mode=bool(chosen["new_mode"]))
        options = {name: chosen[name] or Source._field_defaults[name] for name in _FILE_OPTIONS}
        # The preview lists the bad rows, and applying it is the choice to leave them out.
        return {"source": source._replace(skip_bad=True, **options).as_json()}

    def _add_menu(self, word: Word) -> str:
        name = f"word-{word.column}-{hashlib.sha256(word.written.encode()).hexdigest()[:10]}"
        choices = _MEANINGS.get(word.column) or [(NEW_MODE, "A new mode of this name"), *mode_choices()]
        self.fields[name] = forms.ChoiceField(
            label=f"“{word.written}” in {word.title}",
            choices=[*choices, (AS_WRITTEN, "Leave it as written")],
            initial=word.proposed or EMPTY,
            required=False,
        )
        return name
