from datetime import datetime
from functools import cached_property

import django_tables2 as tables
from django.utils import timezone

from elefrac_admin import wording
from elefrac_admin.web import markup
from elefrac_admin.web.tables import NOT_ON_PHONES, ChangeColumn, CountColumn, NumberColumn, Table
from ratings.core.kill_skill import COUNTED, Deed
from ratings.kills.standings import Ranking
from ratings.models import KillEffect, KillSkill
from ratings.players.tables import PlayerColumn


class KillSkillTable(Table):
    rank = NumberColumn("Rank", accessor="skill", orderable=False, exclude_from_export=True)
    player_name = PlayerColumn(KillSkill.get_absolute_url)
    player_id = tables.Column("Id", "player__external_id", attrs=NOT_ON_PHONES)
    skill = NumberColumn()
    percentile = NumberColumn(
        "Percentile",
        accessor="skill",
        orderable=False,
        exclude_from_export=True,
        hint="The share of the other players who are lower.",
    )
    kills = CountColumn(on_phones=False)
    deaths = CountColumn(on_phones=False)

    class Meta(Table.Meta):
        order_by = "-skill"

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking()

    def render_rank(self, value: int) -> str:
        return wording.count(self._ranking.rank(value))

    def render_percentile(self, value: int) -> str:
        return wording.percent(self._ranking.percentile(value))


class FeedTable(Table):
    at = tables.Column("Time")
    killer = tables.Column(linkify=True)
    killer_before = NumberColumn("Skill", on_phones=False, hint="The killer's kill skill before.")
    killer_change = ChangeColumn("Change")
    victim = tables.Column(linkify=True)
    victim_before = NumberColumn("Skill", on_phones=False, hint="The victim's kill skill before.")
    victim_change = ChangeColumn("Change")
    weapon = tables.Column(attrs=NOT_ON_PHONES)
    arms_level = NumberColumn(
        "Arms level", on_phones=False, hint="Weak weapons have high levels, and earn more."
    )
    deed = tables.Column("")

    class Meta(Table.Meta):
        orderable = False
        prefix = "kills-"

    def render_at(self, value: datetime) -> str:
        return f"{timezone.localtime(value):%H:%M:%S}"

    def render_deed(self, record: KillEffect) -> str:
        deed = Deed(record.deed)
        return "" if deed == Deed.KILL else markup.badge(deed.label, "warn" if deed in COUNTED else "")
