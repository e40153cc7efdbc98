"""The players file: one row per account, or per dated report of an account's levels."""

from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.tablefile.layout import Choice, Id, Layout, Name, Number, PlayerId, Time
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from elefrac_admin.wording import counted
from ratings.core.reports import MAX_LEVEL, PlayerReport
from ratings.core.tiers import TIERS
from ratings.ledger.changes import mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.players.identities import erased_accounts, stored_ids
from ratings.players.news import PlayerNews

PLAYERS_FILE = Layout(
    "players",
    (
        PlayerId("player_id", required=True),
        Name("player_name"),
        Number("mage_rank", 1, MAX_LEVEL),
        Number("class_mastery", 1, MAX_LEVEL),
        Time("levels_at"),
        Id("discord_id"),
        Choice("tier", {tier: tier for tier in TIERS}, f"one of {', '.join(TIERS)}"),
    ),
    introduces_players=True,
)


def import_players(source: Source, progress: Progress, *, preview: bool) -> Report:
    progress("Reading the file")
    file = TableFile(source, PLAYERS_FILE, stored_ids=stored_ids)
    found: dict[object, tuple[int, PlayerReport]] = {}
    for row in file.rows():
        report = PlayerReport(**row.values)
        first_row, first = found.setdefault((report.player_id, report.levels_at), (row.number, report))
        if report != first:
            problem = (
                f"row {first_row} describes this player differently; keep one, or give each its levels_at"
            )
            file.problems.add(row.number, "player_id", report.player_id, problem)
    reports = [report for _, report in found.values()]
    if preview:
        return _describe(PlayerNews(reports), file)

    progress("Storing players")
    with ratings_lock():
        news = PlayerNews(reports)
        mark_stale(news.store())
        outcome = record_outcome(_describe(news, file))
    if erased_accounts({report.player_id for report in reports}):
        discard_upload(source)
    rate_waiting_changes(progress)
    return outcome


def _describe(news: PlayerNews, file: TableFile) -> Report:
    counts = news.counts
    summary = f"{counted(sum(counts), 'player')}: {counts.created:,} new, {counts.updated:,} updated"
    return Report(f"{summary}, {counts.unchanged:,} unchanged.", news.notes + file.notes())
