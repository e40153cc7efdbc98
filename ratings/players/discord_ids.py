"""Which Discord id a player holds after some reports, and which accounts are linked by one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import QuerySet

from elefrac_admin.db.prepared import prepared
from ratings.core.reports import PlayerReport
from ratings.models import ImportedDiscordId, PastDiscordId, Player
from ratings.players.identities import with_aliases


def with_linked(people: Collection[int]) -> set[int]:
    """Adds each person's other account, where one of the two was opened with only the other's Discord id."""
    return {*people, *links_of(people)}


def links_of(people: Collection[int]) -> dict[int, str]:
    """Gives the Discord id that links each such account, for these people and for their other accounts."""
    holders = _holders_of_their_ids(people)
    opened_with = {one.discord_id for one in holders if one.external_id == one.discord_id}
    return {one.person_key: one.discord_id for one in holders if one.discord_id in opened_with}


@prepared
def _holders_of_their_ids(people: Collection[int]) -> QuerySet[Player]:
    accounts = Player.with_hidden.filter(with_aliases(people))
    return Player.objects.filter(discord_id__in=accounts.exclude(discord_id="").values("discord_id"))


class DiscordIdHistory:
    def __init__(self, reports: Sequence[PlayerReport], now: datetime, *, live: bool) -> None:
        self._now, self._live = now, live
        self._replaced_at: dict[str, dict[str, datetime]] = defaultdict(dict)
        self._unsaved: set[tuple[str, str]] = set()
        player_ids = {report.player_id for report in reports if report.discord_id}
        self._reported = player_ids
        if player_ids:
            past = PastDiscordId.objects.filter(player__external_id__among=player_ids)
            rows = past.values_list("player__external_id", "discord_id", "replaced_at")
            for player_id, discord_id, at in rows:
                self._replaced_at[player_id][discord_id] = at

    def follow(
        self, player_id: str, stored: str, outdated: list[PlayerReport], current: list[PlayerReport]
    ) -> str:
        """The id that the player ends with. Reports come oldest first. Outdated ones only fill a blank."""
        held = stored
        for report in current if stored else outdated + current:
            if not report.discord_id or (report.discord_id != stored and self._is_given_up(report)):
                continue
            if held and held != report.discord_id:
                self._note(player_id, held, report.levels_at or self._now)
            held = report.discord_id
        for report in outdated:
            if report.discord_id and report.discord_id != held and report.levels_at:
                self._note(player_id, report.discord_id, report.levels_at)
        return held

    def store(self, keys: dict[str, int]) -> None:
        if self._reported:  # No undo of an import takes back what a server or a players file has said.
            ImportedDiscordId.objects.filter(player__external_id__among=self._reported).delete()
        rows = [
            PastDiscordId(
                player_id=keys[player], discord_id=past, replaced_at=self._replaced_at[player][past]
            )
            for player, past in self._unsaved
        ]
        PastDiscordId.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["player", "discord_id"], update_fields=["replaced_at"]
        )

    def _is_given_up(self, report: PlayerReport) -> bool:
        replaced_at = self._replaced_at[report.player_id].get(report.discord_id or "")
        if replaced_at is None:
            return False
        return report.levels_at <= replaced_at if report.levels_at else not self._live

    def _note(self, player_id: str, discord_id: str, replaced_at: datetime) -> None:
        known = self._replaced_at[player_id]
        if discord_id not in known or known[discord_id] < replaced_at:
            known[discord_id] = replaced_at
            self._unsaved.add((player_id, discord_id))
