"""Takes in kills, from a file or with a game server's result."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.previews import basis_of, require_basis
from elefrac_admin.tablefile.layout import Id, Label, Layout, Number, PlayerId, Time
from elefrac_admin.tablefile.reader import Row, TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from elefrac_admin.wording import counted
from ratings.core.kill_skill import MAX_ARMS_LEVEL
from ratings.core.labels import LabelKind
from ratings.core.reports import KillReport, MatchReport
from ratings.kills.feeds import FeedNews, Game, NewKill, Novelty
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_latest, rate_waiting_changes
from ratings.models import Match, Participant
from ratings.modes.erased_labels import StandIns
from ratings.players.accounts import ensure_players
from ratings.players.identities import erased_accounts, known_people, people_of, renamed_matches, stored_ids

KILLS_FILE = Layout(
    "kills",
    (
        Id("match_id", required=True),
        Time("killed_at", required=True),
        PlayerId("victim_id", required=True, is_checked_for_slips=False),
        PlayerId("killer_id", is_checked_for_slips=False),
        Label("weapon"),
        Number("arms_level", 0, MAX_ARMS_LEVEL),
    ),
)
_ROLES = ("killer_id", "victim_id")


def import_kills(source: Source, progress: Progress, *, preview: bool, basis: str | None = None) -> Report:
    progress("Reading the file")
    file = TableFile(source, KILLS_FILE, stored_ids=stored_ids)
    rows = list(file.rows())
    renamed = renamed_matches({row.values["match_id"] for row in rows})
    for row in rows:
        row.values["match_id"] = renamed.get(row.values["match_id"], row.values["match_id"])
    player_ids = {row.values[role] for row in rows for role in _ROLES if role in row.values}
    labels = StandIns.stored()
    if preview:
        return _describe(FeedNews(_identified(rows, player_ids, labels, file)), len(rows), file)

    progress("Storing kills")
    with ratings_lock():
        news = FeedNews(_identified(rows, player_ids, labels, file))
        report = _describe(news, len(rows), file)
        require_basis(basis, report.basis)
        news.store()
        record_outcome(report)
    if renamed or labels.replaced or news.names_an_erased_weapon or erased_accounts(player_ids):
        discard_upload(source)
    rate_waiting_changes(progress)
    return report


def receive_kills(report: MatchReport, filed_under: str, kills: Sequence[KillReport]) -> None:
    with ratings_lock():
        touched = Touched()
        store_kills(report, filed_under, kills, touched)
        rate_if_latest(touched, "Kills came late")


def store_kills(report: MatchReport, filed_under: str, kills: Sequence[KillReport], touched: Touched) -> None:
    """Whoever is not on the scoreboard counts as a bot: no result is worth refusing for that."""
    match = Match.objects.filter(external_id=filed_under).first()
    game = _game(match) if match else Game(None, report.played_at, report.fingerprint())
    accounts = ensure_players([line.player_id for line in report.humans], touched)
    people = known_people(filter(None, (i for kill in kills for i in (kill.killer_id, kill.victim_id))))
    seated = {person: account for account, person in people_of(accounts.values()).items()}
    FeedNews([_new_kill(game, kill, people, seated) for kill in kills]).store()


def _identified(
    rows: Sequence[Row], player_ids: Collection[str], labels: StandIns, file: TableFile
) -> list[NewKill]:
    named = Match.objects.filter(external_id__among={row.values["match_id"] for row in rows})
    games = {match.external_id: _game(match) for match in named}
    people = known_people(player_ids)
    seated: dict[int | None, dict[int, int]] = defaultdict(dict)
    bots = set()
    lines = Participant.objects.filter(match__among=[game.match for game in games.values()])
    for match, person, account, bot_id in lines.values_list("match", "player", "account", "bot_id"):
        if person and account:
            seated[match][person] = account
        else:
            bots.add((match, bot_id))

    kills = []
    for number, values in rows:
        game = games.get(values["match_id"])
        if not game:
            problem = "no stored match has this id; import the matches first"
            file.problems.add(number, "match_id", values["match_id"], problem)
            continue
        for role in filter(values.__contains__, _ROLES):
            if people.get(values[role]) in seated[game.match]:
                continue
            if (game.match, labels.relabel(LabelKind.BOT, values[role])) not in bots:
                problem = f"expected a player or bot of the match {values['match_id']}"
                file.problems.add(number, role, values[role], problem)
        kill = KillReport(*map(values.get, KillReport._fields))  # type: ignore[arg-type]
        kills.append(_new_kill(game, kill, people, seated[game.match]))
    file.problems.refuse_if_any()
    return kills


def _game(match: Match) -> Game:
    return Game(match.pk, match.played_at, match.fingerprint)


def _new_kill(game: Game, kill: KillReport, people: dict[str, int], seated: dict[int, int]) -> NewKill:
    """A kill uses the scoreboard's accounts for its people, so that undoing a merge parts them alike."""
    killer, victim = (seated.get(people.get(id_ or "", 0)) for id_ in (kill.killer_id, kill.victim_id))
    by_bot = kill.killer_id is not None and killer is None
    return NewKill(game, kill.killed_at, killer, victim, by_bot, kill.weapon, kill.arms_level)


def _describe(news: FeedNews, kills: int, file: TableFile) -> Report:
    feeds = Counter(news.novelty.values())
    known = feeds[Novelty.SAME] + feeds[Novelty.SET_ASIDE]
    summary = (
        f"{counted(kills, 'kill')} in {counted(feeds.total(), 'match', 'matches')}: "
        f"{feeds[Novelty.FIRST]:,} new, {known:,} already stored, {feeds[Novelty.DIFFERENT]:,} different."
    )
    notes = []
    if feeds[Novelty.DIFFERENT]:
        notes.append(
            "A different feed replaces all of its match's kills, as a correction that can be undone."
        )
    if feeds[Novelty.SET_ASIDE]:
        notes.append(
            f"Stored before, but since replaced or undone, and left so: {feeds[Novelty.SET_ASIDE]:,}."
        )
    notes += file.notes()
    if kills and not file.has_column("killer_id"):
        notes.append("There is no killer_id column, so none of these deaths changes a skill.")
    replaced = [game.fingerprint for game, novelty in news.novelty.items() if novelty == Novelty.DIFFERENT]
    return Report(summary, notes, basis=basis_of(sorted(replaced)))
