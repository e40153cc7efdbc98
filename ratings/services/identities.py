"""From the ids that the game sends to the people they stand for, through aliases and erasures."""

import hashlib
from collections.abc import Collection, Iterable

from elefrac_admin.db.bulk import in_batches
from elefrac_admin.errors import Refusal
from ratings.core.reports import MatchReport
from ratings.models import Player


class SamePersonTwice(Refusal):
    pass


def tombstone_of(player_id: str) -> str:
    return hashlib.sha256(f"erased player {player_id}".encode()).hexdigest()


def erased_accounts(player_ids: Iterable[str]) -> dict[str, Player]:
    found: dict[str, Player] = {}
    for batch in in_batches(player_ids):
        by_tombstone = {tombstone_of(player_id): player_id for player_id in batch}
        found |= {by_tombstone[p.tombstone]: p for p in Player.objects.filter(tombstone__in=by_tombstone)}
    return found


def known_keys(player_ids: Iterable[str]) -> dict[str, int]:
    """The account of each id that has one."""
    wanted = set(player_ids)
    keys: dict[str, int] = {}
    for batch in in_batches(wanted):
        keys |= Player.objects.filter(external_id__in=batch).values_list("external_id", "pk")
    return keys | {
        player_id: account.pk for player_id, account in erased_accounts(wanted - keys.keys()).items()
    }


def people_of(accounts: Collection[int]) -> dict[int, int]:
    """For each account, the one that holds its rating: itself, unless it was merged."""
    people = {account: account for account in accounts}
    for batch in in_batches(accounts):
        people |= Player.objects.filter(pk__in=batch, merged_into__isnull=False).values_list(
            "pk", "merged_into"
        )
    return people


def require_distinct(match_id: str, people: Collection[int]) -> None:
    if len(set(people)) < len(people):
        raise SamePersonTwice(
            f"{match_id} holds two accounts that were merged into one. Undo the merge first."
        )


def without_identities(report: MatchReport, stand_ins: dict[str, str]) -> MatchReport:
    """With other ids and no names for these players. It is still recognised as the same game."""
    if not any(line.player_id in stand_ins or line.party_id in stand_ins for line in report.lines):
        return report
    # A party is often named after its leader.
    parties = {player_id: str(number) for player_id, number in report.party_numbers().items()}
    lines = (line._replace(party_id=parties.get(line.player_id)) for line in report.lines)
    hidden = tuple(
        line._replace(player_id=stand_ins[line.player_id], player_name=None)
        if line.player_id in stand_ins and not line.is_bot
        else line
        for line in lines
    )
    return report._replace(lines=hidden, pinned_fingerprint=report.fingerprint())


def stand_ins_for(reports: Iterable[MatchReport], other_ids: Iterable[str] = ()) -> dict[str, str]:
    """The present id of each erased player among these."""
    erased = erased_accounts(
        {i for r in reports for line in r.humans for i in (line.player_id, line.party_id) if i}.union(
            other_ids
        )
    )
    return {player_id: account.external_id for player_id, account in erased.items()}
