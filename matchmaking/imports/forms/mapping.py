"""The menus with which an admin says what a file's columns and words mean."""

import hashlib
from typing import Any

from django import forms
from more_itertools import duplicates_everseen, map_reduce

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.tablefile.forms import UploadForm
from elefrac_admin.tablefile.layout import Choice
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.values import folded, word_of
from matchmaking.imports.guessing import Pairs, guess_meaning
from matchmaking.imports.layouts import MATCHES_FILE, SHEET, names_in, with_modes, with_side_words
from ratings.core.records import Mode
from ratings.models import added_modes, mode_choices
from ratings.modes.editing import MAX_NAME_LENGTH

AS_WRITTEN, EMPTY, NEW_MODE = "(as written)", "(empty)", "(new)"
_SIDES = [("1", "Side 1"), ("2", "Side 2")]
_MEANINGS = {
    "team": [*_SIDES, (EMPTY, "No side")],
    "result": [("win", "Win"), ("loss", "Loss"), ("draw", "Draw"), (EMPTY, "No result")],
    "winner": [*((side, f"{label} won") for side, label in _SIDES), ("draw", "Draw"), (EMPTY, "No result")],
}
_GROUPS = {
    "In any file": names_in(SHEET) & names_in(MATCHES_FILE),
    "With a row for each match": names_in(SHEET) - names_in(MATCHES_FILE),
    "With a row for each player": names_in(MATCHES_FILE) - names_in(SHEET),
}
_COLUMNS = [
    ("", "Ignore it"),
    *((group, [(n, n) for n in sorted(names)]) for group, names in _GROUPS.items()),
]
_FILE_OPTIONS = ("time_zone", "date_order", "decimal")


class MappingForm(JobForm):
    mode = forms.ChoiceField(
        label="Mode of the rows that name none",
        choices=lambda: [("", "None"), *mode_choices()],
        required=False,
    )
    new_mode = forms.CharField(label="Or a new mode, called", max_length=MAX_NAME_LENGTH, required=False)

    def __init__(self, source: Source, survey: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._source, self._survey = source, survey
        earlier = [(ours, theirs) for ours, theirs in source.columns]
        kept = [pair for pair in survey["proposed"] if not earlier or folded(pair[0]) == folded(pair[1])]
        proposed = {folded(theirs): ours for ours, theirs in kept + earlier if theirs}
        self.columns, self._pairs = [], Pairs()
        for position, title in enumerate(survey["titles"]):
            name = f"column-{position}"
            widget = forms.Select({"aria-label": f"Read {title} as"})
            self.fields[name] = forms.ChoiceField(
                choices=_COLUMNS,
                required=False,
                disabled=not title,
                widget=widget,
                initial=proposed.get(folded(title)),
            )
            self.columns.append((title, self[name]))
            if self[name].value() in names_in(SHEET) | names_in(MATCHES_FILE):
                self._pairs.append((self[name].value(), title))
        self._titles = map_reduce(self._pairs, lambda pair: pair[0], lambda pair: pair[1])
        self.is_sheet = "team_1" in self._titles or "team_2" in self._titles
        self._layout = with_modes(SHEET if self.is_sheet else MATCHES_FILE, [], has_default=True)
        if self.is_sheet:
            sides = [self._titles.get(side, []) for side in ("team_1", "team_2")]
            self._layout = with_side_words(self._layout, sides)
        self._words = self._add_word_menus()
        self.words = [self[name] for name in self._words]

        for name in _FILE_OPTIONS:
            self.fields[name], self.initial[name] = UploadForm().fields[name], getattr(source, name)
        usual = "" if "mode" in self._titles else next(iter(added_modes()), Mode.DOMINION.value)
        self.initial["new_mode" if source.mode in source.new_modes else "mode"] = source.mode or usual
        self.options = [self[name] for name in ("mode", "new_mode", *_FILE_OPTIONS)]

    def clean(self) -> None:
        if stray := sorted(self._titles.keys() - names_in(self._layout)):
            shape = "each match" if self.is_sheet else "each player"
            raise forms.ValidationError(
                f"A file with a row for {shape} has no {stray[0]}. Choose another column."
            )
        if missing := [name for name in self._layout.required if name not in self._titles]:
            raise forms.ValidationError(f"Say which column holds {', '.join(missing)}.")
        if twice := set(duplicates_everseen(ours for ours, _ in self._pairs)) - {"team_1", "team_2"}:
            raise forms.ValidationError(f"Only one column can be {min(twice)}.")
        if not ("mode" in self._titles or self.cleaned_data.get("mode") or self.cleaned_data.get("new_mode")):
            self.add_error("mode", "No column names a mode, so choose one here.")
        if unseen := [name for name in self._words if name not in self.data]:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data.update({name: self.fields[name].initial for name in unseen})
            raise forms.ValidationError("Those columns hold other words. Check what each means, and go on.")

    def parameters(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        columns = [
            pair
            for pair in self._pairs
            if folded(pair[0]) != folded(pair[1]) or len(self._titles[pair[0]]) > 1
        ]
        # A title that we would read by ourselves has to be switched off.
        ignored = {folded(title) for title, field in self.columns if not field.value()}
        columns += [
            (column.name, "")
            for column in self._layout.columns
            if column.name not in self._titles
            and ignored.intersection(map(folded, (column.name, *column.stand_ins)))
        ]
        meanings = [(word, chosen[name]) for name, word in self._words.items()]
        new_modes = [word for word, ours in meanings if ours == NEW_MODE]
        if chosen["new_mode"]:
            new_modes.append(chosen["new_mode"])
        source = self._source._replace(
            columns=columns,
            values=[
                (word, "" if ours == EMPTY else ours)
                for word, ours in meanings
                if ours not in ("", AS_WRITTEN, NEW_MODE)
            ],
            mode=chosen["new_mode"] or chosen["mode"],
            new_modes=new_modes,
            time_zone=chosen["time_zone"] or "UTC",
            date_order=chosen["date_order"],
            decimal=chosen["decimal"],
            # The preview lists the bad rows, and applying it is the choice to leave them out.
            skip_bad=True,
        )
        return {"source": source.as_json()}

    def _add_word_menus(self) -> dict[str, str]:
        """Adds a menu for each word that is not ours, and returns the words by their fields' names."""
        added, earlier = {}, {word_of(theirs): ours for theirs, ours in self._source.values}
        for column in self._layout.columns:
            if not isinstance(column, Choice) or column.name not in self._titles:
                continue
            title = self._titles[column.name][0]
            written = self._survey["words"][self._survey["titles"].index(title)]
            spellings = {word_of(word): word for word in reversed(written) if not column.means_unknown(word)}
            words = list(reversed(spellings.values()))
            unknown = [word for word in words if not column.knows(word)]
            # Where the sides are 0 and 1, their 1 is not ours either.
            for word in words if column.name == "team" and "0" in unknown else unknown:
                name = f"word-{column.name}-{hashlib.sha256(word.encode()).hexdigest()[:10]}"
                if column.name == "mode":
                    choices, guess = [(NEW_MODE, "A new mode of this name"), *mode_choices()], NEW_MODE
                else:
                    meaning = guess_meaning(column.name, word, words)
                    choices, guess = _MEANINGS[column.name], AS_WRITTEN if meaning is None else meaning
                self.fields[name] = forms.ChoiceField(
                    label=f"“{word}” in {title}",
                    choices=[*choices, (AS_WRITTEN, "Leave it as written")],
                    initial=earlier.get(word_of(word), guess) or EMPTY,
                    required=False,
                )
                added[name] = word
        return added
