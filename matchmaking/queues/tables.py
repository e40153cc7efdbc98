from typing import Any

import django_filters as filters
import django_tables2 as tables
from django.db.models import Case, CharField, Exists, F, OuterRef, QuerySet, Subquery, Value, When
from django.template.loader import render_to_string
from django.utils.html import format_html

from elefrac_admin.web import markup
from elefrac_admin.web.filters import DayFilter
from elefrac_admin.web.tables import NOT_ON_PHONES, WRAPPING, CountColumn, NumberColumn, Table, TimeColumn
from matchmaking.lobbies.game import State as GameState
from matchmaking.lobbies.game import game_of, state_in_sql
from matchmaking.models import Claim, Lobby, Pickup
from matchmaking.queues.tier_board import DISAGREEMENT
from matchmaking.results.claims import is_disputed
from ratings.core.tiers import TIER_POINTS, TIERS
from ratings.players.tables import NameFilter, PlayerColumn

_TIER_WORTH = {points: tier for tier, points in TIER_POINTS.items()}


_STATES = {
    "filling": "Filling",
    "checking": "Ready check",
    "cleared": "Cleared",
    "rolled": "Rolled",
    **dict(GameState.choices),
}


def listed_pickups() -> QuerySet[Pickup]:
    """Gives each a `status`, which is that of its game if it has one."""
    # Given a join in place of this, PostgreSQL reads every lobby.
    its_game = Lobby.objects.filter(pk=OuterRef("lobby"))
    status = Case(
        When(lobby__isnull=False, then=Subquery(its_game.values(state=state_in_sql()))),
        When(ready_by__isnull=False, then=Value("checking")),
        When(state=Pickup.State.OPEN, then=Value("filling")),
        default=F("state"),
        output_field=CharField(),
    )
    has_claims = Exists(Claim.objects.filter(lobby=OuterRef("lobby")))
    return Pickup.objects.select_related("queue").annotate(status=status, has_claims=has_claims)


class PickupTable(Table):
    id = tables.Column("Pickup", linkify=True)
    queue = tables.Column(linkify=True, order_by="queue__name", attrs=WRAPPING)
    status = tables.Column(orderable=False)
    opened_at = TimeColumn("Opened", attrs=NOT_ON_PHONES)

    class Meta(Table.Meta):
        order_by = "-opened_at"

    def render_id(self, record: Pickup) -> str:
        return str(record)

    def render_status(self, value: str, record: Any) -> str:
        if value == GameState.OPEN and record.has_claims and is_disputed(game_of(record.lobby)):
            return markup.badge("Disputed", "warn")
        return markup.badge(
            _STATES[value], "good" if value in ("filling", "checking", GameState.OPEN) else ""
        )


class TierTable(Table):
    player_name = PlayerColumn()
    given = tables.Column("Tier", empty_values=(), initial_sort_descending=True)
    suggested = tables.Column("The rating suggests", empty_values=(), initial_sort_descending=True)
    apart = NumberColumn("Tiers apart", on_phones=False)
    rating = NumberColumn(on_phones=False)
    matches = CountColumn(on_phones=False)

    class Meta(Table.Meta):
        order_by = ["-given", "-rating"]

    def render_given(self, record: Any) -> str:
        return render_to_string("queues/tier.html", {"row": record, "tiers": TIERS}, self.request)

    def render_suggested(self, record: Any) -> str:
        if record.suggested is None:
            return markup.badge("too few matches")
        if (record.apart or 0) < DISAGREEMENT:
            return _TIER_WORTH[record.suggested]
        direction = "higher" if record.suggested > record.given else "lower"
        flag = markup.badge(f"{record.apart} {direction}", "warn")
        return format_html("{} {}", _TIER_WORTH[record.suggested], flag)


class TierChangeTable(Table):
    at = TimeColumn("When")
    player = tables.Column(linkify=True, order_by="player__name")
    before = tables.Column(orderable=False)
    after = tables.Column(orderable=False)
    user = tables.Column("By", default="A file or server", orderable=False, attrs=NOT_ON_PHONES)

    class Meta(Table.Meta):
        order_by = "-at"


NONE, DISPUTED = "none", "disputed"


class PickupFilter(filters.FilterSet):
    queue = filters.CharFilter("queue__name", "icontains", label="Queue")
    state = filters.ChoiceFilter(
        "status", label="Status", choices=[choice for choice in _STATES.items() if choice[0] != "rolled"]
    )
    since = DayFilter("opened_at", "gte", label="From")
    until = DayFilter("opened_at", "lte", label="To")


class TierFilter(NameFilter):
    tier = filters.ChoiceFilter(
        label="Tier",
        choices=[*zip(TIERS, TIERS, strict=True), (NONE, "None yet"), (DISPUTED, "The rating disagrees")],
        method="in_tier",
    )

    def in_tier(self, rows: QuerySet[Any], name: str, tier: str) -> QuerySet[Any]:
        if tier == DISPUTED:
            return rows.filter(apart__gte=DISAGREEMENT)
        return rows.filter(tier="" if tier == NONE else tier)
