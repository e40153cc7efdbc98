import django_filters as filters
import django_tables2 as tables
from django.db.models import QuerySet
from django.utils.html import format_html
from django.utils.http import urlencode

from elefrac_admin.web import markup
from elefrac_admin.web.tables import NOT_ON_PHONES, WRAPPING, CountColumn, NumberColumn, Table, TimeColumn
from matchmaking.core.queue_wave import Band
from matchmaking.lobbies.game import State
from matchmaking.models import Wave, WaveLobby
from ratings.ledger.glossary import TERMS
from ratings.models import Player, team_mode_choices
from ratings.modes.forms import ModeSelect
from ratings.modes.tables import ModeColumn
from ratings.players.identities import with_aliases


class WaveTable(Table):
    external_id = tables.Column("Wave")
    formed_at = TimeColumn("Formed")
    mode = ModeColumn(attrs=NOT_ON_PHONES)
    side_size = NumberColumn("Sides of", on_phones=False)
    players = CountColumn("Queued", on_phones=False)
    lobby_count = CountColumn("Lobbies")
    waited = CountColumn("Players who waited", on_phones=False)
    mean_gap = NumberColumn("Mean gap", places=1, hint=TERMS["gap"], on_phones=False)
    server = tables.Column(orderable=False, attrs=NOT_ON_PHONES)

    class Meta(Table.Meta):
        order_by = "-formed_at"

    def render_external_id(self, record: Wave) -> str:
        """The wave's page goes on with the list's search for a player."""
        sought = self.request.GET.get("player")
        query = f"?{urlencode({'player': sought})}" if sought else ""
        return format_html('<a href="{}{}">{}</a>', record.get_absolute_url(), query, record)


class WaveLobbyTable(Table):
    number = tables.Column("Lobby", linkify=lambda record: record.lobby.get_absolute_url())
    state = tables.Column("Now", orderable=False)
    gap = NumberColumn(places=1, hint=TERMS["gap"])
    mean_rating = NumberColumn("Mean rating", on_phones=False)
    band = tables.Column("Level band", attrs=NOT_ON_PHONES)
    lowest_level = tables.Column("Levels", attrs=NOT_ON_PHONES)
    shapes = tables.Column("Party shapes", attrs=WRAPPING)

    class Meta(Table.Meta):
        order_by = "number"

    def render_number(self, record: WaveLobby) -> str:
        return str(record)

    def render_state(self, value: str) -> str:
        return markup.badge(State(value).label)

    def render_band(self, record: WaveLobby) -> str:
        return record.wave.rules.label(Band(record.band))

    def render_lowest_level(self, record: WaveLobby) -> str:
        return f"{record.lowest_level} to {record.highest_level}"

    def render_shapes(self, value: str, record: WaveLobby) -> str:
        return value if record.mirrored else format_html("{} {}", value, markup.badge("unlike", "warn"))


class WaveFilter(filters.FilterSet):
    wave_id = filters.CharFilter("external_id", "icontains", label="Wave id")
    player = filters.CharFilter(label="With a lobby for", method="with_player")
    mode = filters.ChoiceFilter(label="Mode", choices=team_mode_choices, widget=ModeSelect)

    def with_player(self, waves: QuerySet[Wave], name: str, text: str) -> QuerySet[Wave]:
        theirs = with_aliases(Player.objects.matching(text), "lobby__parties__members")
        return waves.filter(pk__in=WaveLobby.objects.filter(theirs).values("wave"))
