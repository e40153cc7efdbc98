import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet

from elefrac_admin.staff.models import User
from matchmaking.core.leads import LeadKind
from matchmaking.models import Case, Lead, Note
from ratings.models import Correction, Player
from ratings.models.corrections import CorrectionQuerySet

ANY = "any"


class CaseFilter(filters.FilterSet):
    """With no status asked for, the view lists the open ones."""

    status = filters.ChoiceFilter(
        label="Status",
        choices=[*Case.Status.choices[1:], (ANY, "Any")],
        empty_label="Open",
        method="with_status",
    )
    category = filters.ChoiceFilter(label="Category", choices=Case.Category.choices, method="in_category")
    owner = filters.ModelChoiceFilter(
        label="Owner", queryset=User.objects.order_by("username"), null_label="Nobody"
    )
    player = filters.ModelChoiceFilter(
        label="Player", queryset=Player.objects.all(), method="about", widget=forms.HiddenInput
    )

    def with_status(self, cases: QuerySet[Case], name: str, status: str) -> QuerySet[Case]:
        return cases if status == ANY else cases.filter(status=status)

    def in_category(self, cases: QuerySet[Case], name: str, category: str) -> QuerySet[Case]:
        return cases.filter(
            Q(category=category) | Q(pk__in=Note.objects.filter(category=category).values("case"))
        )

    def about(self, cases: QuerySet[Case], name: str, player: Player) -> QuerySet[Case]:
        return cases.filter(pk__in=Case.objects.filter(Q(players=player) | Q(players__merged_into=player)))


class LeadFilter(filters.FilterSet):
    """With no state asked for, the view lists the open ones."""

    state = filters.ChoiceFilter(label="Status", choices=Lead.State.choices[1:], empty_label="Open")
    kind = filters.ChoiceFilter(label="Kind", choices=[(kind.value, kind.label) for kind in LeadKind])


class CorrectionFilter(filters.FilterSet):
    state = filters.ChoiceFilter(label="Status", choices=Correction.State.choices, method="in_state")
    kind = filters.ChoiceFilter(label="Kind", choices=Correction.Kind.choices)

    def in_state(self, corrections: CorrectionQuerySet, name: str, state: str) -> QuerySet[Correction]:
        """An undo that was asked for is a proposal too."""
        if state == Correction.State.PROPOSED:
            return corrections.waiting()
        return corrections.filter(state=state)
