from itertools import dropwhile
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Page
from ratings.charts.players import Point, rating_chart
from ratings.core.seeding import level_share, signal_total
from ratings.filters.players import PlayerFilter
from ratings.models import Correction, Generation, Player, PlayerRating
from ratings.services.facts.reading import read_adjustments
from ratings.services.ledger.reading import ledger_ends
from ratings.services.players.history import (
    AdjustmentLine,
    MatchLine,
    Recent,
    adjustments_of,
    full_ledger,
    match_lines,
    recent_part,
)
from ratings.services.players.results import best_scores, recent_teammates, record_by_mode
from ratings.signals import showing_player
from ratings.tables.players import LedgerTable, PlayerTable
from ratings.views import event_standings, kills

LEDGER_ROWS_PER_PAGE, MATCHES_IN_FORM = 15, 10


class PlayerList(ListPage):
    template_name = "ratings/players.html"
    table_class = PlayerTable
    filterset_class = PlayerFilter
    export_name = "players"

    def rows(self) -> QuerySet[PlayerRating]:
        live = Generation.live()
        ratings = PlayerRating.objects.filter(generation=live).defer("origin_record", "ledger_ends")
        return ratings.select_related("player")


class PlayerPage(Page):
    template_name = "ratings/player.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        player = get_object_or_404(Player, pk=kwargs["pk"])
        return redirect(player.merged_into) if player.merged_into else super().get(request, *args, **kwargs)

    def content(self) -> dict[str, Any]:
        player, live = get_object_or_404(Player, pk=self.kwargs["pk"]), Generation.live()
        current = PlayerRating.objects.filter(generation=live, player=player).first()
        recent = None if "all" in self.request.GET else recent_part(player.pk)
        answers = showing_player.send(Player, player=player)
        return {
            "player": player,
            "recent": recent,
            "oddities": [odd for _, found in answers for odd in found or ()],
            "past_names": player.names.exclude(name=player.name).order_by("-last_seen_at"),
            "aliases": player.aliases.all(),
            "corrections": player.corrections.exclude(state=Correction.State.REJECTED).order_by("pk"),
            "levels": player.levels.order_by("at").last(),
            "record": record_by_mode(player, recent),
            "best_scores": best_scores(player, recent),
            "teammates": recent_teammates(player, recent),
            "placings": event_standings.latest_placings(player),
            "kills": kills.player_section(player),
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
        shown = {
            "brought_forward": lines[0].rating_before if is_partial else None,
            "adjusted": sum(adjustments) if adjustments else None,
            "current": current,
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
            "rating_chart": rating_chart(_trajectory(ledger, current)) if current.matches else None,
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


def _trajectory(ledger: list[Any], current: PlayerRating) -> list[Point]:
    """Gives the start, then each line. An RD that grew during a break shows as it was on returning."""
    points: list[Point] = []
    rd = next((line.rd_before for line in ledger if isinstance(line, MatchLine)), current.rd)
    for line in ledger:
        if isinstance(line, AdjustmentLine):
            points += [
                Point(line.played_at, rating, rd, None) for rating in (line.rating_before, line.rating_after)
            ]
            continue
        if not points or (line.played_at - points[-1].at).days >= 7:
            points.append(Point(line.played_at, line.rating_before, line.rd_before, line.match))
        rd = line.rd_after
        points.append(Point(line.played_at, line.rating_after, rd, line.match))
    return points
