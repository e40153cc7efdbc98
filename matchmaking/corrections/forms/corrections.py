"""One form for each kind of correction. Each builds an unsaved `Correction`."""

import json
from datetime import datetime, time
from typing import Any

from django import forms
from django.utils import timezone

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.web.fields import DayField, MomentField, PlainFloatField, ProseField
from elefrac_admin.web.forms import require_order
from matchmaking.results.forms import DurationField, ScoreField
from ratings.core.records import SIDES, has_sides
from ratings.core.reports import MATCH_DETAILS, MAX_COUNT, MAX_DAMAGE
from ratings.models import Correction, Match, MatchImport, Participant, Player
from ratings.players.forms import PlayerField

Kind = Correction.Kind
MAX_POINTS = 2000
EDITABLE = ("team", "left", "exiles", "assists", "times_exiled", "damage")
TEAM_SCORES = ("team_1_score", "team_2_score")
OF_A_LINE = (*EDITABLE, "score")


class CorrectionForm(forms.Form):
    kind: Kind
    explanation: str

    reason = ProseField(help_text="It goes in the audit log.")

    def __init__(self, subject: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.subject = subject
        self.order_fields([name for name in self.fields if name != "reason"])

    def details(self) -> dict[str, Any]:
        return {}

    def correction(self) -> Correction:
        about: dict[str, Any] = {"player": self.subject}
        if isinstance(self.subject, Match):
            about = {"match_id": self.subject.external_id}
        elif isinstance(self.subject, MatchImport):
            about = {"match_import": self.subject}
        return Correction(kind=self.kind, reason=self.cleaned_data["reason"], **about | self.details())


class VoidForm(CorrectionForm):
    kind = Kind.VOID
    explanation = "History is rated again as if the match had never been played."


class EditForm(CorrectionForm):
    kind = Kind.EDIT
    explanation = "History is rated again with these values. What was reported is kept."

    winner = forms.TypedChoiceField(label="Result", coerce=int, empty_value=None, required=False)
    team_1_score = ScoreField(label="Side 1's score")
    team_2_score = ScoreField(label="Side 2's score")
    map = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
    duration = DurationField()

    def __init__(self, subject: Match, **kwargs: Any) -> None:
        super().__init__(subject, **kwargs)
        self._lines = list(
            subject.participants.exclude(account=None).select_related("player").order_by("team", "pk")
        )
        self._sided = has_sides(subject.mode)
        winner: Any = self.fields["winner"]
        results = list(Match._meta.get_field("winner").choices or [])
        winner.choices = results if self._sided else [("", "None"), *results]
        winner.initial, winner.required = subject.winner, self._sided
        self.initial.update({name: getattr(subject, name) for name in MATCH_DETAILS})
        self.of_match = [self[name] for name in ("winner", *MATCH_DETAILS)]
        for line in self._lines:
            for name in OF_A_LINE:
                self.fields[f"{name}-{line.account_id}"] = self._field(name, line)

    def _field(self, name: str, line: Participant) -> forms.Field:
        shared: dict[str, Any] = {"initial": getattr(line, name), "required": name == "team" and self._sided}
        if name == "team":
            choices = [("", "–"), *((side, side) for side in SIDES)]
            field: forms.Field = forms.TypedChoiceField(
                choices=choices, coerce=int, empty_value=None, **shared
            )
        elif name == "left":
            field = forms.BooleanField(**shared)
        elif name == "score":
            field = ScoreField(initial=line.score)
        elif name == "damage":
            field = PlainFloatField(min_value=0, max_value=MAX_DAMAGE, **shared)
        else:
            field = forms.IntegerField(min_value=0, max_value=MAX_COUNT, **shared)
        field.widget.attrs["aria-label"] = f"{line}: {name.replace('_', ' ')}"
        return field

    def rows(self) -> list[tuple[Participant, list[forms.BoundField]]]:
        return [(line, [self[f"{name}-{line.account_id}"] for name in OF_A_LINE]) for line in self._lines]

    def clean(self) -> None:
        if self.errors:
            return
        changes = self.details()["changes"]
        if not changes.keys() & {"winner", "details", "lines"}:
            raise forms.ValidationError("Nothing is changed yet.")
        scores = changes.get("details", {})
        if (scores.get("team_1_score") is None) != (scores.get("team_2_score") is None):
            raise forms.ValidationError("Give both sides' scores, or neither.")

    def details(self) -> dict[str, Any]:
        """Gives only what differs, so that two edits of different things can be undone separately."""
        changes: dict[str, Any] = {
            "of": self.subject.fingerprint,
            "was": {"winner": self.subject.winner, "lines": {}},
        }
        if self.cleaned_data["winner"] not in (None, self.subject.winner):
            changes["winner"] = self.cleaned_data["winner"]
        # A script that was written before a field existed does not send it, and must not empty it.
        entered = {
            name: self.cleaned_data[name] if name in self.data else getattr(self.subject, name)
            for name in MATCH_DETAILS
        }
        edited = [name for name in MATCH_DETAILS if entered[name] != getattr(self.subject, name)]
        if set(edited).intersection(TEAM_SCORES):  # They are one value, whatever a source says later.
            edited = list(dict.fromkeys([*TEAM_SCORES, *edited]))
        if edited:
            changes["details"] = {name: entered[name] for name in edited}
            changes["was"]["details"] = {name: getattr(self.subject, name) for name in edited}
        for line in self._lines:
            names = OF_A_LINE if f"score-{line.account_id}" in self.data else EDITABLE
            entered = {name: self.cleaned_data[f"{name}-{line.account_id}"] for name in names}
            if changed := {name: value for name, value in entered.items() if value != getattr(line, name)}:
                changes.setdefault("lines", {})[str(line.account_id)] = changed
                changes["was"]["lines"][str(line.account_id)] = {
                    name: getattr(line, name) for name in changed
                }
        return {"changes": changes}


class VoidPlayerForm(CorrectionForm):
    kind = Kind.VOID_PLAYER
    explanation = (
        "Every match of theirs on these days is void, so their opponents get back exactly what they lost."
    )

    since = DayField(label="From", help_text="In your time zone.")
    until = DayField(label="To", initial=timezone.localdate)

    def clean(self) -> None:
        require_order(self, "since", "until")

    def details(self) -> dict[str, Any]:
        return {
            "since": timezone.make_aware(datetime.combine(self.cleaned_data["since"], time.min)),
            "until": timezone.make_aware(datetime.combine(self.cleaned_data["until"], time.max)),
            # These decide for the matches that have no time.
            "changes": {"days": [self.cleaned_data[end].isoformat() for end in ("since", "until")]},
        }


class MergeForm(CorrectionForm):
    kind = Kind.MERGE
    explanation = "History is rated again as if one account had played every match of both."

    dropped = PlayerField(label="The other account")
    keep = forms.ChoiceField(
        label="Which account stays",
        choices=[("this", "This one"), ("other", "The other one")],
        required=False,
        help_text="It keeps its name. The id of the one that goes still works, as an alias.",
    )

    def __init__(self, subject: Player, **kwargs: Any) -> None:
        super().__init__(subject, **kwargs)
        dropped: Any = self.fields["dropped"]
        dropped.besides = subject

    def details(self) -> dict[str, Any]:
        other = self.cleaned_data["dropped"]
        if self.cleaned_data["keep"] == "other":
            return {"player": other, "dropped": self.subject}
        return {"dropped": other}


class AdjustForm(CorrectionForm):
    kind = Kind.ADJUST
    explanation = "The points become a line in the ledger, and later matches are rated from there."

    points = forms.FloatField(
        min_value=-MAX_POINTS, max_value=MAX_POINTS, help_text="Negative to take points away."
    )
    at = MomentField(label="As of", required=False, help_text="In your time zone. Empty means now.")

    def clean_points(self) -> float:
        if not self.cleaned_data["points"]:
            raise forms.ValidationError("Zero would change nothing.")
        return self.cleaned_data["points"]

    def details(self) -> dict[str, Any]:
        return {"points": self.cleaned_data["points"], "since": self.cleaned_data["at"] or timezone.now()}


class EraseForm(CorrectionForm):
    kind = Kind.ERASE
    explanation = "Their ids and names are removed everywhere, and no rating changes. This cannot be undone."

    words = ProseField(
        label="Other words to look for",
        required=False,
        help_text="One to a line, such as a nickname. To erase someone again, give their old names and ids.",
    )

    def details(self) -> dict[str, Any]:
        words = list(filter(None, map(str.strip, self.cleaned_data["words"].splitlines())))
        return {"changes": {"words": words}} if words else {}


class WithdrawForm(CorrectionForm):
    kind = Kind.WITHDRAW
    explanation = "All that it added is withdrawn and kept aside, so that its file can be imported afresh."


class DecisionForm(forms.Form):
    action = forms.ChoiceField(
        choices=[(name, name) for name in ("apply", "reject", "preview", "undo", "ask", "decline")]
    )
    digest = forms.CharField(required=False)
    amounts = forms.CharField(required=False)
    reason = ProseField(required=False)

    def clean_amounts(self) -> dict[str, float] | None:
        """Gives the amounts that the page showed. A script need not send them."""
        try:
            return {key: float(amount) for key, amount in json.loads(self.cleaned_data["amounts"]).items()}
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            return None


# For each kind of subject, it holds the forms by their kinds.
FORMS: dict[type, dict[str, type[CorrectionForm]]] = {
    Match: {form.kind.value: form for form in (VoidForm, EditForm)},
    Player: {form.kind.value: form for form in (VoidPlayerForm, MergeForm, AdjustForm, EraseForm)},
    MatchImport: {Kind.WITHDRAW.value: WithdrawForm},
}
