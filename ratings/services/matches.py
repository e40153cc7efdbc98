"""Stores reported matches. Writers hold `ratings_lock`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

from django.db.models import Prefetch, QuerySet
from more_itertools import chunked

from elefrac_admin.db.bulk import in_batches, insert_rows, update_rows
from ratings.core.records import Mode, Result
from ratings.core.reports import MatchReport, ScoreLine
from ratings.models import Match, Participant
from ratings.services.corrected_facts import refresh_voids, require_uncorrected
from ratings.services.facts import players_in
from ratings.services.identities import known_keys, people_of, require_distinct
from ratings.services.kill_feeds import attach_waiting_feeds, keep_feeds, release_feeds
from ratings.services.players import Sighting, ensure_players, record_names
from ratings.services.rerating import Touched

MATCHES_PER_WRITE = 2000
_MATCH_FIELDS = ("external_id", "played_at", "mode", "has_result", "winner", "pvp_stats", "fingerprint")
_COPIED_FIELDS = ("team", "exiles", "assists", "times_exiled", "damage", "left", "joined_late", "placement")
_copied = attrgetter(*_COPIED_FIELDS)


def stored_matches(match_ids: Iterable[str]) -> dict[str, Match]:
    batches = (Match.objects.filter(external_id__in=batch) for batch in in_batches(match_ids))
    return {match.external_id: match for batch in batches for match in batch}


def put_matches(reports: Sequence[MatchReport], touched: Touched) -> None:
    """Stores each report under its id, in place of whatever is there. Callers decide whether it may."""
    players = ensure_players({line.player_id for report in reports for line in report.humans}, touched)
    people = people_of(players.values())
    for report in reports:
        require_distinct(report.match_id, [people[players[line.player_id]] for line in report.humans])
    for batch in chunked(reports, MATCHES_PER_WRITE):
        replaced = stored_matches(report.match_id for report in batch)
        _clear(list(replaced.values()), touched)
        updates = [(*_match_row(r), replaced[r.match_id].pk) for r in batch if r.match_id in replaced]
        update_rows(Match, _MATCH_FIELDS, updates)
        insert_rows(Match, _MATCH_FIELDS, [_match_row(r) for r in batch if r.match_id not in replaced])

        keys = dict(
            Match.objects.filter(external_id__in=[r.match_id for r in batch]).values_list("external_id", "pk")
        )
        lines = (
            row
            for report in batch
            for row in _participant_rows(report, keys[report.match_id], players, people)
        )
        fields = (
            "match",
            "player",
            "account",
            "bot_id",
            "bot_name",
            "party",
            "result",
            "player_class",
            *_COPIED_FIELDS,
        )
        insert_rows(Participant, fields, lines)
        touched.matches += keys.values()
        keep_feeds(replaced.values())
    touched.reach_back_to(min((report.played_at for report in reports), default=None))
    refresh_voids(touched)
    attach_waiting_feeds()
    note_names(reports)


def note_names(reports: Sequence[MatchReport]) -> None:
    named = [(line, report.played_at) for report in reports for line in report.humans if line.player_name]
    keys = known_keys({line.player_id for line, _ in named})
    record_names(
        Sighting(keys[line.player_id], line.player_name or "", at)
        for line, at in named
        if line.player_id in keys
    )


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
            Mode(m.mode),
            tuple(map(_score_line, m.participants.all())),
            m.pvp_stats,
            m.fingerprint,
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


def _clear(matches: Sequence[Match], touched: Touched) -> None:
    if matches:
        require_uncorrected(matches)
        touched.players |= players_in(Match.objects.filter(pk__in=[match.pk for match in matches]))
        touched.reach_back_to(min(match.played_at for match in matches))
        touched.took_back_a_result |= any(match.has_result for match in matches)
        release_feeds([match for match in matches if match.has_result])
        Participant.objects.filter(match__in=matches).delete()


def _match_row(report: MatchReport) -> tuple[object, ...]:
    winner = None if report.winner is None else int(report.winner)
    facts = (report.match_id, report.played_at, str(report.mode), report.has_result, winner, report.pvp_stats)
    return (*facts, report.fingerprint())


def _participant_rows(
    report: MatchReport, match: int, accounts: Mapping[str, int], people: Mapping[int, int]
) -> Iterator[tuple[object, ...]]:
    parties = report.party_numbers()
    for line in report.lines:
        if line.is_bot:
            who: tuple[object, ...] = (None, None, line.player_id, line.player_name or line.player_id, None)
        else:
            account = accounts[line.player_id]
            who = (people[account], account, "", "", parties.get(line.player_id))
        yield match, *who, str(line.result or ""), line.player_class or "", *_copied(line)
