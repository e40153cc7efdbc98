from itertools import dropwhile
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone

from elefrac_admin.web.pages import Page
from matchmaking.cases.answers import open_leads
from matchmaking.models import Case, MissedCheck
from matchmaking.profiles.charts import is_by_match, rating_chart, trajectory
from matchmaking.profiles.tables import LedgerTable
from matchmaking.queues.bans import bans_of
from ratings.core.seeding import level_share, signal_total
from ratings.events.views import standings
from ratings.kills import views
from ratings.ledger.facts import read_adjustments
from ratings.ledger.reading import ledger_ends
from ratings.models import Correction, Generation, Player, PlayerRating
from ratings.players.history import (
    AdjustmentLine,
    MatchLine,
    Recent,
    adjustments_of,
    full_ledger,
    match_lines,
    recent_part,
)
from ratings.players.identities import with_aliases
from ratings.players.last_played import last_played
from ratings.players.records import best_scores, recent_teammates, record_by_mode

LEDGER_ROWS_PER_PAGE, MATCHES_IN_FORM = 15, 10


class PlayerPage(Page):
    template_name = "profiles/player.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        player = get_object_or_404(Player, pk=kwargs["pk"])
        return redirect(player.merged_into) if player.merged_into else super().get(request, *args, **kwargs)

    def content(self) -> dict[str, Any]:
        player, live = get_object_or_404(Player, pk=self.kwargs["pk"]), Generation.live()
        current = PlayerRating.objects.filter(generation=live, player=player).first()
        recent = None if "all" in self.request.GET else recent_part(player.pk)
        return {
            "player": player,
            "recent": recent,
            "oddities": _oddities(player),
            "past_names": player.past_names(),
            "aliases": player.aliases.all(),
            "corrections": player.corrections.exclude(state=Correction.State.REJECTED).order_by("pk"),
            "levels": player.levels.order_by("at").last(),
            "record": record_by_mode(player, recent),
            "best_scores": best_scores(player, recent),
            "teammates": recent_teammates(player, recent),
            "placings": standings.latest_placings(player),
            "missed_checks": MissedCheck.objects.filter(with_aliases([player.pk], "player")).count(),
            "ban": bans_of(player).first(),
            "kills": views.player_section(player),
            **(self._rating(live, current, recent) if current else {}),
        }

    def _rating(self, live: Generation, current: PlayerRating, recent: Recent | None) -> dict[str, Any]:
        by_mode = self._choose_pool(live, current) if live.model.rates_per_mode else {}
        rd_now = live.model.rd_at(current.standing, timezone.now())
        if recent and current.pool:
            recent = recent_part(current.player_id, current.pool)
        lines = match_lines(live, current.player_id, current.pool, recent)
        ledger = full_ledger(current, lines, adjustments_of(current.player_id))
        is_partial = bool(recent) and 0 < len(lines) < current.matches
        if is_partial:
            # Without the earlier matches, the adjustments among them would not add up.
            ledger = list(dropwhile(lambda line: not isinstance(line, MatchLine), ledger))
        adjustments = [line.change for line in ledger if isinstance(line, AdjustmentLine)]
        table = LedgerTable(ledger, live, current.player_id).for_request(self.request, LEDGER_ROWS_PER_PAGE)
        points = trajectory(ledger, current)
        shown = {
            "brought_forward": lines[0].rating_before if is_partial else None,
            "adjusted": sum(adjustments) if adjustments else None,
            "current": current,
            "last_played": last_played([current]).get(current.player_id),
            "form": lines[-MATCHES_IN_FORM:],
            "trend": sum(line.change for line in lines[-MATCHES_IN_FORM:]) if lines else None,
            "rd_now": rd_now,
            "likely_low": current.rating - 2 * rd_now,
            "likely_high": current.rating + 2 * rd_now,
            "rules": live.rules,
            "cutover": live.cutover,
            "origin": current.origin,
            "by_mode": by_mode,
            "rule_set": live.rule_set,
            "model": live.model,
            "totals": {
                "for_result": sum(line.terms.weight * line.terms.for_result for line in lines),
                "bonus": sum(line.terms.weight * line.terms.bonus for line in lines),
                "catch_up": sum(line.terms.catch_up for line in lines),
            },
            "ledger": table,
            "rating_chart": rating_chart(points) if current.matches else None,
            "is_by_match": is_by_match(points),
        }
        if live.model.has_seeds:
            origin, rules = current.origin, live.model.rules
            shown["rank_progress"] = level_share(origin.mage_rank, rules.full_rank)
            shown["mastery_progress"] = level_share(origin.class_mastery, rules.full_mastery)
            shown["signal_total"] = signal_total(origin.signals)
        return shown

    def _choose_pool(self, live: Generation, current: PlayerRating) -> dict[str, Any]:
        """Every mode's standing. `current` is made to show the one that the address asks for."""
        adjustments, player = read_adjustments(live.rules, [current.player_id]), current.player_id
        lines = ledger_ends(live, [player]).get(player, {})
        by_mode = {pool: adjustments.applied(player, standing) for pool, standing in lines.items()}
        asked = self.request.GET.get("mode", "")
        if asked in by_mode:
            current.show(asked, by_mode[asked], live.rules.provisional_matches)
        return by_mode


def _oddities(player: Player) -> list[tuple[str, str]]:
    """Gives a sentence and an address for each open lead and case about them."""
    found = [
        (f"{lead.get_kind_display()}? {lead.evidence}", reverse("leads:list"))
        for lead in open_leads([player.pk])
    ]
    accused = Q(match_id="", players__in=[player, *player.aliases.all()]) | Q(notes__about=player)
    cases = Case.objects.filter(accused, status=Case.Status.OPEN).distinct().order_by("pk")
    return found + [(f"{case} is open about them.", case.get_absolute_url()) for case in cases[:3]]
