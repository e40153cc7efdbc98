from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.lists import ListPage
from ratings.kills import standings
from ratings.kills.charts import kill_skill_chart
from ratings.kills.forms import KillSettingsForm
from ratings.kills.settings import change_kill_settings
from ratings.kills.tables import FeedTable, KillSkillTable
from ratings.models import KillEffect, KillSkill, Match, Player, StaleKills
from ratings.players.tables import NameFilter


class Leaderboard(ListPage):
    template_name = "kills/leaderboard.html"
    table_class = KillSkillTable
    filterset_class = NameFilter
    export_name = "kill-skill"

    def rows(self) -> QuerySet[KillSkill]:
        return KillSkill.objects.select_related("player")

    def content(self) -> dict[str, Any]:
        return super().content() | {"behind": StaleKills.objects.exists()}


class Settings(EditPage):
    lock = "ratings"
    template_name = "kills/settings.html"
    form_class = KillSettingsForm

    def submit(self, form: KillSettingsForm) -> HttpResponse:
        change_kill_settings(self.actor, form.rules(), form.arms_levels())
        messages.success(self.request, "The settings are saved, and apply to all of history.")
        return redirect("kills:leaderboard")


def player_section(player: Player) -> dict[str, Any] | None:
    """Returns what `kills/player.html` shows."""
    own = KillSkill.objects.filter(player=player).first()
    if not own:
        return None
    ranking = standings.Ranking()
    return {
        "own": own,
        "rank": ranking.rank(own.skill),
        "percentile": ranking.percentile(own.skill),
        "players": ranking.players,
        "chart": kill_skill_chart(standings.trajectory(player)),
        "rivals": {
            "Most frequent victims": standings.rivals(player, "killer"),
            "Most frequent killers": standings.rivals(player, "victim"),
        },
    }


def feed_table(match: Match, request: HttpRequest) -> FeedTable:
    lines = KillEffect.objects.filter(match=match).select_related("killer", "victim", "weapon")
    return FeedTable(lines).for_request(request)
