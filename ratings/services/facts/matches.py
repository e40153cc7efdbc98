"""Stores reported matches. Writers hold `ratings_lock`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from operator import attrgetter

from django.db.models import F, Prefetch, QuerySet

from elefrac_admin.db.bulk import insert_rows, update_rows
from elefrac_admin.errors import Refusal
from elefrac_admin.names import tidy_name
from ratings.core.batches import STATS
from ratings.core.records import Result, mode_of
from ratings.core.reports import MATCH_DETAILS, MatchReport, ScoreLine
from ratings.models import Correction, Match, MatchImport, Participant
from ratings.services.facts.changes import Touched
from ratings.services.facts.staging import BeingImported
from ratings.services.facts.versions import free_ids
from ratings.services.facts.voids import refresh_voids
from ratings.services.kills.feeds import attach_waiting_feeds, keep_feeds, release_feeds
from ratings.services.players.accounts import Sighting, ensure_players, record_names
from ratings.services.players.identities import (
    Account,
    known_accounts,
    known_keys,
    people_of,
    require_distinct,
)

_MATCH_FIELDS = (
    "external_id",
    "played_at",
    "mode",
    "has_result",
    "winner",
    "pvp_stats",
    "fingerprint",
    *MATCH_DETAILS,
)
_LINE_FIELDS = ("match", "player", "account", "bot_id", "bot_name", "party", "result", "player_class")
# These are stored just as a line reports them.
_COPIED_FIELDS = ("team", *STATS, "left", "joined_late", "placement", "score")
_copied = attrgetter(*_COPIED_FIELDS)
# A report keeps a class's colour codes, because stored fingerprints hold them.
_shown_class = lru_cache(maxsize=1024)(tidy_name)


def stored_matches(match_ids: Iterable[str]) -> dict[str, Match]:
    return {match.external_id: match for match in Match.objects.filter(external_id__among=list(match_ids))}


def put_matches(reports: Sequence[MatchReport], touched: Touched, source: MatchImport | None = None) -> None:
    """Stores each report under its id, in place of whatever is there. Callers decide whether it may."""
    writer = MatchWriter(touched, source)
    writer.put(reports)
    refresh_voids(touched)
    attach_waiting_feeds()
    record_names(writer.names_seen(), source)


class MatchWriter:
    """Writes matches and their lines, a part at a time. What it adds is marked as coming from `source`."""

    def __init__(self, touched: Touched, source: MatchImport | None = None) -> None:
        self._touched, self._source = touched, source
        self._accounts: dict[str, Account] = {}
        self._people: set[int] = set()
        self._names: dict[tuple[str, str], datetime] = {}

    def put(self, reports: Sequence[MatchReport]) -> None:
        if not reports:
            return
        under_these_ids = Match.with_hidden.filter(external_id__among=[report.match_id for report in reports])
        replaced, withdrawn = {}, []
        for match in under_these_ids.annotate(state=F("imported_by__state")):
            if match.state == MatchImport.State.STAGED:
                raise BeingImported(f"{match} is being imported. Try again when that has finished.")
            if match.state == MatchImport.State.WITHDRAWN:
                withdrawn.append(match)
            else:
                replaced[match.external_id] = match
        free_ids(withdrawn)
        self._admit(reports)
        _clear(list(replaced.values()), self._touched)
        updates = [(*_match_row(r), replaced[r.match_id].pk) for r in reports if r.match_id in replaced]
        update_rows(Match, _MATCH_FIELDS, updates)
        source = self._source and self._source.pk
        new = [(*_match_row(r), source) for r in reports if r.match_id not in replaced]
        insert_rows(Match, (*_MATCH_FIELDS, "imported_by"), new)

        keys = dict(under_these_ids.values_list("external_id", "pk"))
        insert_rows(Participant, (*_LINE_FIELDS, *_COPIED_FIELDS), self._lines(reports, keys))
        self._touched.matches += keys.values()
        self._touched.added.update(key for match_id, key in keys.items() if match_id not in replaced)
        self._touched.reach_back_to(min(report.played_at for report in reports))
        keep_feeds(replaced.values())
        self.note_names(reports)

    def note_names(self, reports: Sequence[MatchReport]) -> None:
        for report in reports:
            at = report.played_at
            for line in report.lines:
                if line.player_name and not line.is_bot:
                    sighting = line.player_id, line.player_name
                    if self._names.get(sighting, at) <= at:
                        self._names[sighting] = at

    def names_seen(self) -> list[Sighting]:
        accounts = {player_id: account.key for player_id, account in self._accounts.items()}
        accounts |= known_keys(player_id for player_id, _ in self._names if player_id not in accounts)
        return [
            Sighting(accounts[who], name, at) for (who, name), at in self._names.items() if who in accounts
        ]

    def _admit(self, reports: Sequence[MatchReport]) -> None:
        player_ids = {line.player_id for report in reports for line in report.lines if not line.is_bot}
        accounts = known_accounts(player_ids.difference(self._accounts))
        newcomers = player_ids.difference(self._accounts, accounts)
        # A staged import's new players are hidden, so they cannot be looked up by id.
        opened = ensure_players(newcomers, self._touched, self._source)
        people = people_of(opened.values())
        accounts |= {player_id: Account(key, people[key]) for player_id, key in opened.items()}
        self._accounts |= accounts
        self._people.update(account.person for account in accounts.values())
        if len(self._people) < len(self._accounts):  # Two of the accounts have been merged.
            for report in reports:
                present = [self._accounts[line.player_id].person for line in report.humans]
                require_distinct(report.match_id, present)

    def _lines(self, reports: Sequence[MatchReport], keys: Mapping[str, int]) -> Iterator[tuple[object, ...]]:
        for report in reports:
            match, parties = keys[report.match_id], report.party_numbers()
            for line in report.lines:
                who, result = line.player_id, str(line.result or "")
                played_as = _shown_class(line.player_class) if line.player_class else ""
                if line.is_bot:
                    identity: tuple[object, ...] = (None, None, who, line.player_name or who, None)
                else:
                    account, person = self._accounts[who]
                    identity = (person, account, "", "", parties.get(who))
                yield match, *identity, result, played_as, *_copied(line)


def remove_match(match: Match, touched: Touched) -> None:
    _clear([match], touched)
    touched.took_back_a_result = True
    touched.matches.append(match.pk)
    release_feeds([match])
    match.delete()
    attach_waiting_feeds()


def as_reported(matches: QuerySet[Match]) -> list[MatchReport]:
    """The reports that these matches were stored from, without the humans' names."""
    lines = Prefetch("participants", Participant.objects.select_related("account").order_by("pk"))
    return [
        MatchReport(
            m.external_id,
            m.played_at,
            mode_of(m.mode),
            tuple(map(_score_line, m.participants.all())),
            m.pvp_stats,
            m.fingerprint,
            m.team_1_score,
            m.team_2_score,
            m.map or None,
            m.duration,
        )
        for m in matches.prefetch_related(lines)
    ]


def _score_line(who: Participant) -> ScoreLine:
    return ScoreLine(
        player_id=who.account.external_id if who.account else who.bot_id,
        player_name=who.bot_name or None,
        is_bot=who.account is None,
        result=Result(who.result) if who.result else None,
        party_id=str(who.party) if who.party else None,
        player_class=who.player_class or None,
        **{name: getattr(who, name) for name in _COPIED_FIELDS},
    )


def require_uncorrected(matches: Sequence[Match]) -> None:
    """Replacing or moving a corrected result would leave its corrections on another game."""
    # A void may outlive a roster's completion. An edit is about lines that would be gone.
    ids = [match.external_id for match in matches if match.has_result or match.before_edits]
    if (
        correction := Correction.objects.in_force(Correction.Kind.VOID, Correction.Kind.EDIT)
        .filter(match_id__in=ids)
        .first()
    ):
        raise Refusal(f"{correction} applies to {correction.match_id}. Undo it first.")


def _clear(matches: Sequence[Match], touched: Touched) -> None:
    if matches:
        require_uncorrected(matches)
        touched.reach_players_of(Match.objects.filter(pk__among=[match.pk for match in matches]))
        touched.took_back_a_result |= any(match.has_result for match in matches)
        release_feeds([match for match in matches if match.has_result])
        Participant.objects.filter(match__in=matches).delete()


def _match_row(report: MatchReport) -> tuple[object, ...]:
    winner = None if report.winner is None else int(report.winner)
    facts = (report.match_id, report.played_at, str(report.mode), report.has_result, winner, report.pvp_stats)
    details = (report.team_1_score, report.team_2_score, report.map or "", report.duration)
    return (*facts, report.fingerprint(), *details)
