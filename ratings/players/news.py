"""What reports of players add to what is stored. Writers hold `ratings_lock`."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils import timezone
from more_itertools import map_reduce, partition

from elefrac_admin.db.bulk import in_batches, insert_rows, update_rows
from elefrac_admin.names import tidy_name
from elefrac_admin.wording import counted
from ratings.core.reports import PlayerReport
from ratings.ledger.changes import Touched
from ratings.models import Generation, Levels, Player, TierChange
from ratings.players.accounts import Sighting, ensure_players, record_names, reported_name
from ratings.players.discord_ids import DiscordIdHistory
from ratings.players.identities import erased_accounts, people_of


class PlayerCounts(NamedTuple):
    created: int
    updated: int
    unchanged: int


class Details(NamedTuple):
    discord_id: str
    tier: str


class PlayerNews:
    """The parts of some reports that are not stored already.

    A server's undated report is `live`, and can return a player to an old name or Discord id. In a file,
    those or old levels mean an old file.
    """

    def __init__(self, reports: Sequence[PlayerReport], *, live: bool = False) -> None:
        self._live = live
        self._now = timezone.now()
        erased = erased_accounts({report.player_id for report in reports})
        reports = [report for report in reports if report.player_id not in erased]
        ids = {report.player_id for report in reports}
        # In batches, because a prefetch sends a parameter for each player.
        self._players = {
            player.external_id: player
            for batch in in_batches(ids)
            for player in Player.objects.filter(external_id__among=batch).prefetch_related("levels", "names")
        }

        self._levels = list(dict.fromkeys(filter(self._has_new_levels, reports)))
        self._names = list(filter(self._has_new_name, reports))
        self._discord_ids = DiscordIdHistory(reports, self._now, live=live)
        self._details, self._overruled = self._weigh_details(reports)
        self._ids = ids
        changed = {report.player_id for report in self._levels + self._names} | self._details.keys()
        updated = len(changed & self._players.keys())
        self.counts = PlayerCounts(
            len(ids) - len(self._players), updated, len(self._players) - updated + len(erased)
        )

    @property
    def notes(self) -> list[str]:
        if not self._overruled:
            return []
        return [
            f"Kept the stored Discord id or tier of {counted(self._overruled, 'player')} whose row is older "
            "than their latest levels, or gives a Discord id that they held earlier. To replace it, leave "
            "that row's levels empty, and give the present time as its levels_at."
        ]

    def store(self) -> Touched:
        touched = Touched()
        keys = ensure_players(self._ids, touched)
        levels = {
            (keys[r.player_id], r.levels_at or self._now, r.mage_rank, r.class_mastery) for r in self._levels
        }
        insert_rows(Levels, ("player", "at", "mage_rank", "class_mastery"), levels)
        touched.players.update(people_of({player for player, *_ in levels}).values())
        record_names(
            Sighting(keys[r.player_id], r.player_name or "", r.levels_at or self._now) for r in self._names
        )
        details = [(*new, keys[player_id]) for player_id, new in self._details.items()]
        update_rows(Player, ["discord_id", "reported_tier"], details)
        self._discord_ids.store(keys)
        self._store_tiers(keys)
        return touched

    def _store_tiers(self, keys: dict[str, int]) -> None:
        changes = []
        for player_id, (_, tier) in self._details.items():
            player = self._players.get(player_id)
            before, reported = (player.tier, player.reported_tier) if player else ("", "")
            if tier not in (before, reported):
                changes.append((self._now, before, tier, keys[player_id]))
        insert_rows(TierChange, ("at", "before", "after", "player"), changes)
        update_rows(Player, ["tier"], [change[2:] for change in changes])
        if changes:
            Generation.note_a_change()

    def _has_new_levels(self, report: PlayerReport) -> bool:
        if report.mage_rank is None and report.class_mastery is None:
            return False
        player = self._players.get(report.player_id)
        # Levels only rise, so an undated report of levels that were seen before is that report again.
        return player is None or not any(
            _gives(report, known) and report.levels_at in (None, known.at) for known in player.levels.all()
        )

    def _has_new_name(self, report: PlayerReport) -> bool:
        player = self._players.get(report.player_id)
        if player is None or report.player_name is None:
            return report.player_name is not None
        if report.levels_at is None and self._live:
            return report.player_name != reported_name(player)
        seen = [
            past.last_seen_at
            for past in player.names.all()
            if tidy_name(past.name) == report.player_name and not past.by_staff
        ]
        return not any(report.levels_at is None or at >= report.levels_at for at in seen)

    def _is_outdated(self, report: PlayerReport) -> bool:
        """Says whether later levels are stored. An undated row is as old as the levels that it gives."""
        player = self._players.get(report.player_id)
        known = list(player.levels.all()) if player else []
        same = (levels.at for levels in known if _gives(report, levels) and not self._live)
        at = report.levels_at or max(same, default=None)
        return at is not None and any(levels.at > at for levels in known)

    def _weigh_details(self, reports: Sequence[PlayerReport]) -> tuple[dict[str, Details], int]:
        """The details that change, and for how many players an outdated report was overruled."""
        changed, overruled = {}, 0
        by_time = sorted(reports, key=lambda report: report.levels_at or self._now)
        for player_id, own in map_reduce(by_time, lambda report: report.player_id).items():
            player = self._players.get(player_id)
            stored = Details(player.discord_id, player.reported_tier) if player else Details("", "")
            current, outdated = map(list, partition(self._is_outdated, own))
            discord_id = self._discord_ids.follow(player_id, stored.discord_id, outdated, current)
            details = Details(discord_id, _latest([*outdated, stored, *current]).tier)
            if details != stored:
                changed[player_id] = details
            overruled += details != _latest([stored, *own])
        return changed, overruled


def _gives(report: PlayerReport, levels: Levels) -> bool:
    return (report.mage_rank, report.class_mastery) == (levels.mage_rank, levels.class_mastery)


def _latest(oldest_first: Sequence[PlayerReport | Details]) -> Details:
    """A blank keeps what was known before."""
    discord_id = tier = ""
    for known in oldest_first:
        discord_id, tier = known.discord_id or discord_id, known.tier or tier
    return Details(discord_id, tier)
