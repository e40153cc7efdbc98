"""Makes an import a source of the games that are already known. Everything here runs under `ratings_lock`."""

from dataclasses import dataclass, field

from more_itertools import chunked

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.errors import Conflict
from matchmaking.core.filing import Hold
from matchmaking.lobbies.storage import with_lobby_parties
from matchmaking.models import MatchSource, ReceivedResult
from matchmaking.results.filing import add_arrival, require_uncorrected, settle
from matchmaking.sources.reading import has_sources_on_record
from matchmaking.sources.working_out import MATCHES_AT_ONCE, out_of_step, record_sources
from ratings.core.reports import MatchReport
from ratings.ledger.changes import Touched
from ratings.matches.storing import stored_matches
from ratings.models import Match, MatchImport


@dataclass
class KnownGames:
    """What a file says of stored matches, and what it has for the inbox."""

    # The matches whose one source it only repeats, by key.
    repeated: list[int] = field(default_factory=list)
    # Its reports that say more, or less, or that are of a match with several sources.
    reports: list[MatchReport] = field(default_factory=list)
    # The fingerprint that each of those matches had when the file was compared with it, by key.
    seen: dict[int, str] = field(default_factory=dict)
    # Its scoreboards that the inbox has already, with the key of each one's entry.
    in_the_inbox: list[tuple[int, MatchReport]] = field(default_factory=list)
    held: list[tuple[MatchReport, Hold]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.seen or self.in_the_inbox or self.held)

    def add(self, more: "KnownGames") -> None:
        self.repeated += more.repeated
        self.reports += more.reports
        self.seen |= more.seen
        self.in_the_inbox += more.in_the_inbox
        self.held += more.held


def store_known_games(games: KnownGames, live: MatchImport, touched: Touched) -> None:
    _require_unchanged(games.seen)
    _add_repeats(games.repeated, live)
    for reports in chunked(games.reports, MATCHES_AT_ONCE):
        _add_reports(reports, live, touched)
    for key, report in games.in_the_inbox:
        arrival = MatchSource(match_import=live, record=report.to_json())
        add_arrival(ReceivedResult.with_hidden.get(pk=key), arrival, touched)
    for report, why in games.held:
        _hold(report, why, live)


def _require_unchanged(seen: dict[int, str]) -> None:
    now = dict(Match.objects.filter(pk__among=seen).values_list("pk", "fingerprint"))
    for key, fingerprint in seen.items():
        if now.get(key) != fingerprint:
            match = Match.with_hidden.filter(pk=key).first() or "One of its matches"
            raise Conflict(f"{match} has changed meanwhile, so nothing was imported. Try again.")


def _add_repeats(keys: list[int], live: MatchImport) -> None:
    # Another source may have come while the file was read. The file still repeats the first.
    recorded = record_sources(list(Match.objects.filter(has_sources_on_record(), pk__among=keys)))
    for match, sources in recorded.items():
        first = next(source for source in sources if source.report.fingerprint() == match.fingerprint)
        MatchSource.objects.create(match=match, match_import=live, record=first.record)
    plain = set(keys).difference(match.pk for match in recorded)
    insert_rows(MatchSource, ("match", "match_import"), ((key, live.pk) for key in sorted(plain)))


def _add_reports(reports: list[MatchReport], live: MatchImport, touched: Touched) -> None:
    matches = stored_matches(report.match_id for report in reports)
    completed = [matches[r.match_id] for r in reports if r.has_result and not matches[r.match_id].has_result]
    require_uncorrected(completed)
    left_alone = out_of_step(record_sources(list(matches.values()))).difference(completed)
    MatchSource.objects.bulk_create(
        MatchSource(match=matches[report.match_id], match_import=live, record=report.to_json())
        for report in with_lobby_parties(reports)
    )
    settle([match for match in matches.values() if match not in left_alone], touched)


def _hold(report: MatchReport, why: Hold, live: MatchImport) -> None:
    entry = ReceivedResult.of(report, status=ReceivedResult.Status.HELD, hold=why, imported_by=live)
    same = ReceivedResult.with_hidden.filter(claimed_id=entry.claimed_id, fingerprint=entry.fingerprint)
    earlier = same.first()
    if earlier and not earlier.is_hidden:
        entry = earlier
    else:
        # An import that was undone may have had it too. Its entry starts afresh.
        entry.pk = earlier.pk if earlier else None
        entry.save()
        entry.sources.update(match=None)
        MatchSource.objects.create(result=entry, match_import=live, record=entry.record)
