"""From the ids that the game sends to the people they stand for, through aliases and erasures."""

import hashlib
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from more_itertools import unique_everseen

from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Refusal
from ratings.core.reports import MatchReport
from ratings.models import ErasedMatchId, Player


class SamePersonTwice(Refusal):
    pass


class Account(NamedTuple):
    key: int
    # The account that holds its rating: itself, unless it was merged.
    person: int


def tombstone_of(player_id: str) -> str:
    return hashlib.sha256(f"erased player {player_id}".encode()).hexdigest()


def match_tombstone_of(match_id: str) -> str:
    return hashlib.sha256(f"erased match {match_id}".encode()).hexdigest()


def renamed_matches(match_ids: Iterable[str]) -> dict[str, str]:
    """The present id for each of these that an erasure has changed."""
    renamed = dict(_erased_match_ids())
    marks = ((match_id, match_tombstone_of(match_id)) for match_id in match_ids) if renamed else ()
    return {match_id: renamed[mark] for match_id, mark in marks if mark in renamed}


def present_match_id(sent: str) -> str:
    return renamed_matches([sent]).get(sent, sent)


def erased_accounts(player_ids: Iterable[str]) -> dict[str, Player]:
    if not (player_ids and (erased := {p.tombstone: p for p in _erased_players()})):
        return {}
    return {
        player_id: erased[mark] for player_id in player_ids if (mark := tombstone_of(player_id)) in erased
    }


def stored_ids() -> Iterable[str]:
    return Player.objects.values_list("external_id", flat=True)


def known_accounts(player_ids: Iterable[str]) -> dict[str, Account]:
    """The account of each id that has one."""
    wanted = set(player_ids)
    if not wanted:
        return {}
    rows = _accounts_called(wanted)
    erased = erased_accounts(wanted.difference(player_id for player_id, _, _ in rows))
    rows += [(player_id, account.pk, account.merged_into_id) for player_id, account in erased.items()]
    return {player_id: Account(key, merged_into or key) for player_id, key, merged_into in rows}


def known_keys(player_ids: Iterable[str]) -> dict[str, int]:
    return {player_id: account.key for player_id, account in known_accounts(player_ids).items()}


def known_people(player_ids: Iterable[str]) -> dict[str, int]:
    return {player_id: account.person for player_id, account in known_accounts(player_ids).items()}


def people_of(accounts: Collection[int]) -> dict[int, int]:
    """Maps each account to the one that holds its rating: itself, unless it was merged."""
    return {account: account for account in accounts} | dict(_merged_among(accounts))


def kept_ids() -> dict[str, str]:
    """Maps each id that was merged into another to that other."""
    return dict(_aliases())


def with_aliases(people: Collection[int] | QuerySet[Any, Any], field: str = "") -> Q:
    """Picks out these people's accounts, aliases included, or the rows whose `field` is one of them."""
    path, one_of = f"{field}__" if field else "", "in" if isinstance(people, QuerySet) else "among"
    return Q(**{f"{path}pk__{one_of}": people}) | Q(**{f"{path}merged_into__{one_of}": people})


def require_distinct(match_id: str, people: Collection[int]) -> None:
    if len(set(people)) < len(people):
        raise SamePersonTwice(
            f"{match_id} holds two accounts that were merged into one. Undo the merge first."
        )


def without_identities(report: MatchReport, stand_ins: dict[str, str]) -> MatchReport:
    """Gives these players other ids and no names. It is still recognised as the same game."""
    if not any(line.player_id in stand_ins or line.party_id in stand_ins for line in report.lines):
        return report
    hidden = tuple(
        line._replace(player_id=stand_ins[line.player_id], player_name=None)
        if line.player_id in stand_ins and not line.is_bot
        else line
        for line in with_numbered_parties(report).lines
    )
    return report._replace(lines=hidden, pinned_fingerprint=report.fingerprint())


def with_numbered_parties(report: MatchReport) -> MatchReport:
    """A party is often named after its leader."""
    parties = {player_id: str(number) for player_id, number in report.party_numbers().items()}
    return report._replace(
        lines=tuple(line._replace(party_id=parties.get(line.player_id)) for line in report.lines)
    )


def stand_ins_for(reports: Iterable[MatchReport], other_ids: Iterable[str] = ()) -> dict[str, str]:
    """The present id of each erased player among these."""
    in_reports = (i for r in reports for line in r.humans for i in (line.player_id, line.party_id) if i)
    erased = erased_accounts(unique_everseen(chain(in_reports, other_ids)))
    return {player_id: account.external_id for player_id, account in erased.items()}


@prepared
def _erased_match_ids() -> QuerySet[ErasedMatchId, tuple[str, str]]:
    return ErasedMatchId.objects.values_list("tombstone", "match_id")


@prepared
def _erased_players() -> QuerySet[Player]:
    return Player.objects.filter(tombstone__gt="")


@prepared
def _accounts_called(player_ids: Collection[str]) -> QuerySet[Player, tuple[str, int, int | None]]:
    accounts = Player.objects.filter(external_id__among=player_ids)
    return accounts.values_list("external_id", "pk", "merged_into")


@prepared
def _merged_among(accounts: Collection[int]) -> QuerySet[Player, Any]:
    merged = Player.objects.filter(pk__among=accounts, merged_into__isnull=False)
    return merged.values_list("pk", "merged_into")


@prepared
def _aliases() -> QuerySet[Player, Any]:
    aliases = Player.objects.filter(merged_into__gt=0)  # For `isnull`, SQLite would read every player.
    return aliases.values_list("external_id", "merged_into__external_id")
