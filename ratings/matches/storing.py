"""Stores reported matches. Writers hold `ratings_lock`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any
from uuid import uuid4

from django.db.models import F, QuerySet

from elefrac_admin.db.bulk import insert_rows, update_rows
from elefrac_admin.names import tidy_name
from ratings.core.batches import STATS
from ratings.core.records import Result, mode_of
from ratings.core.reports import LINE_DETAILS, MATCH_DETAILS, MatchFacts, MatchReport, ScoreLine
from ratings.kills.feeds import attach_waiting_feeds, release_feeds
from ratings.ledger.changes import Touched
from ratings.ledger.signals import matches_changed
from ratings.matches.staging import BeingImported
from ratings.matches.voids import refresh_voids, touch_matches
from ratings.models import Match, MatchImport, Participant
from ratings.players.accounts import Sighting, ensure_players, record_names
from ratings.players.identities import Account, known_accounts, known_keys, people_of, require_distinct

_MATCH_FIELDS = (
    "played_at",
    "mode",
    "has_result",
    "winner",
    "pvp_stats",
    "fingerprint",
    *MATCH_DETAILS,
    "played_on",
    "winners_first",
)
_LINE_FIELDS = ("match", "player", "account", "bot_id", "bot_name", "party", "result", "player_class")
# These are stored just as a line reports them.
_COPIED_FIELDS = ("team", *STATS, "left", "joined_late", "placement", *LINE_DETAILS)
_copied = attrgetter(*_COPIED_FIELDS)
# A report keeps a class's colour codes, because stored fingerprints hold them.
_shown_class = lru_cache(maxsize=1024)(tidy_name)


def stored_matches(match_ids: Iterable[str]) -> dict[str, Match]:
    return {match.external_id: match for match in Match.objects.filter(external_id__among=list(match_ids))}


def put_matches(reports: Sequence[MatchReport], touched: Touched, source: MatchImport | None = None) -> None:
    """Stores reports whose ids no match has yet."""
    writer = MatchWriter(touched, source)
    writer.add(reports)
    refresh_voids(touched)
    attach_waiting_feeds()
    record_names(writer.names_seen(), source)


def record_names_in(reports: Sequence[MatchReport], source: MatchImport | None) -> None:
    writer = MatchWriter(Touched(), source)
    writer.note_names(reports)
    record_names(writer.names_seen(), source)


class MatchWriter:
    """Writes matches and their lines, a part at a time. What it adds is marked as coming from `source`."""

    def __init__(self, touched: Touched, source: MatchImport | None = None) -> None:
        self._touched, self._source = touched, source
        self._accounts: dict[str, Account] = {}
        self._people: set[int] = set()
        self._names: dict[tuple[str, str], datetime] = {}

    def add(self, reports: Sequence[MatchReport]) -> None:
        if not reports:
            return
        under_these_ids = Match.with_hidden.filter(external_id__among=[report.match_id for report in reports])
        hidden = list(under_these_ids.annotate(state=F("imported_by__state")))
        for match in hidden:
            if match.state != MatchImport.State.WITHDRAWN:
                raise BeingImported(f"{match} is being imported. Try again when that has finished.")
        self._admit(reports)
        free_ids(hidden)
        source = self._source and self._source.pk
        rows = [(report.match_id, *_match_row(MatchFacts.of(report)), source) for report in reports]
        insert_rows(Match, ("external_id", *_MATCH_FIELDS, "imported_by"), rows)

        keys = dict(under_these_ids.values_list("external_id", "pk"))
        self._write_lines([(keys[report.match_id], report) for report in reports])
        self._touched.matches += keys.values()
        self._touched.added.update(keys.values())
        self.note_names(reports)

    def replace(self, due: Mapping[Match, MatchFacts]) -> None:
        if not due:
            return
        self._admit([facts.report._replace(match_id=match.external_id) for match, facts in due.items()])
        keys = [match.pk for match in due]
        self._touched.reach_players_of(Match.with_hidden.filter(pk__among=keys))
        self._touched.took_back_a_result |= any(match.has_result for match in due)
        self._touched.matches += set(keys).difference(self._touched.matches)
        Participant.objects.filter(match__among=keys).delete()
        update_rows(Match, _MATCH_FIELDS, [(*_match_row(facts), match.pk) for match, facts in due.items()])
        self._write_lines([(match.pk, facts.report) for match, facts in due.items()])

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

    def _write_lines(self, reports: Sequence[tuple[int, MatchReport]]) -> None:
        insert_rows(Participant, (*_LINE_FIELDS, *_COPIED_FIELDS), self._lines(reports))
        self._touched.reach_back_to(min(report.played_at for _, report in reports))

    def _lines(self, reports: Sequence[tuple[int, MatchReport]]) -> Iterator[tuple[object, ...]]:
        for match, report in reports:
            parties = report.party_numbers()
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
    touch_matches([match.pk], touched)
    touched.took_back_a_result = True
    release_feeds([match])
    matches_changed.send(Match, match_ids=[match.external_id])
    match.delete()


def free_ids(hidden: Collection[Match]) -> None:
    """The match of an import that was undone gives up its id when another match needs it."""
    rows = [(f"undone-{uuid4()}", match.external_id, match.pk) for match in hidden]
    update_rows(Match, ["external_id", "freed_id"], rows)


def as_reported(matches: QuerySet[Match]) -> list[MatchReport]:
    """Gives stored matches as reports, with any edits and without the humans' names."""
    keys = list(matches.values_list("pk", flat=True))
    facts = stored_facts(keys)
    return [facts[key].report for key in keys]


def stored_facts(keys: Collection[int]) -> dict[int, MatchFacts]:
    """Reads hidden matches too."""
    lines = defaultdict(list)
    of_lines = ("account__external_id", "bot_id", "bot_name", "party", "result", "player_class")
    rows = Participant.objects.filter(match__among=keys).order_by("pk")
    for match, *values in rows.values_list("match", *of_lines, *_COPIED_FIELDS):
        lines[match].append(_score_line(*values))
    found = {}
    for m in Match.with_hidden.filter(pk__among=keys):
        game = (m.external_id, m.played_at, mode_of(m.mode), tuple(lines[m.pk]), m.pvp_stats, m.fingerprint)
        details = (m.team_1_score, m.team_2_score, m.map or None, m.duration, m.played_on)
        report = MatchReport(*game, *details, m.winners_first)
        found[m.pk] = MatchFacts(report, m.winner, m.has_result)
    return found


def _score_line(
    player_id: str | None, bot_id: str, bot_name: str, party: int | None, result: str, kind: str, *copied: Any
) -> ScoreLine:
    return ScoreLine(
        player_id=bot_id if player_id is None else player_id,
        player_name=bot_name or None,
        is_bot=player_id is None,
        result=Result(result) if result else None,
        party_id=str(party) if party else None,
        player_class=kind or None,
        **dict(zip(_COPIED_FIELDS, copied, strict=True)),
    )


def _match_row(facts: MatchFacts) -> tuple[object, ...]:
    report, winner = facts.report, None if facts.winner is None else int(facts.winner)
    game = (report.played_at, str(report.mode), facts.has_result, winner, report.pvp_stats)
    details = (report.team_1_score, report.team_2_score, report.map or "", report.duration)
    return (*game, report.fingerprint(), *details, report.played_on, report.winners_first)
