"""Opens a file of ratings: a table in our columns or in others, or a pickup bot's dump."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Report
from elefrac_admin.names import storable
from elefrac_admin.tablefile.grids import open_grids
from elefrac_admin.tablefile.header import find_header
from elefrac_admin.tablefile.layout import Id, Layout, Name, Number, PlayerId, Time
from elefrac_admin.tablefile.outline import outline_of
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.zipped import holds, open_files
from matchmaking.imports import pubobot
from ratings.players.identities import stored_ids

LARGEST = 1e9
ROWS_SHOWN, MOST_COLUMNS = 5, 100

RATINGS_FILE = Layout(
    "ratings",
    (
        PlayerId("player_id", required=True, also_called=("user_id", "id", "player", "discord_id")),
        Number(
            "rating",
            -LARGEST,
            LARGEST,
            whole=False,
            required=True,
            may_be_empty=True,
            also_called=("elo", "mmr", "mu"),
        ),
        Number("rd", 0, LARGEST, whole=False, also_called=("deviation", "sigma")),
        Time("as_of"),
        Name("player_name", stand_ins=("nick",), also_called=("name",)),
        Id("channel_id"),
    ),
    introduces_players=True,
)
_BOTS_PLAYERS = RATINGS_FILE.with_column("player_id", stand_ins=("user_id",)).with_column(
    "rd", stand_ins=("deviation",)
)


def open_ratings(source: Source) -> TableFile:
    if not _is_dump(source):
        return TableFile(source, RATINGS_FILE, stored_ids=stored_ids)
    grids = open_files(source, [pubobot.PLAYERS]).get(pubobot.PLAYERS)
    if grids is None:
        raise Refusal(f"{source.name} lacks {pubobot.PLAYERS}, which holds the bot's ratings.")
    return TableFile(source._replace(name=pubobot.PLAYERS), _BOTS_PLAYERS, grids, stored_ids=stored_ids)


def last_match_included(source: Source) -> datetime | None:
    """Only a dump can tell. If its matches cannot be read, its ratings are still of use."""
    with suppress(Refusal):
        return pubobot.last_match_time(source) if _is_dump(source) else None
    return None


def has_other_titles(source: Source) -> bool:
    """Says whether an admin has to say what its columns mean. A preview reports a file that is unreadable."""
    if source.columns or _is_dump(source):
        return False
    try:
        grids = open_grids(source)
        outline = outline_of(grids)
    except Refusal:
        return False
    if outline is None or len(outline.titles) < len(RATINGS_FILE.required):
        return False
    try:
        read = find_header(grids, RATINGS_FILE).names
    except Refusal:
        return True
    return any(ours not in read for ours, _ in RATINGS_FILE.guess_by_title(outline.titles))


def survey(source: Source) -> Report:
    outline = outline_of(open_grids(source))
    if outline is None:
        raise Refusal(f"{source.name} is empty or unreadable.")
    if len(outline.titles) > MOST_COLUMNS:
        raise Refusal(f"{source.name} has over {MOST_COLUMNS} columns. Delete those that are not needed.")
    details = {
        "titles": list(map(storable, outline.titles)),
        "first_rows": [list(map(storable, row)) for row in outline.first_rows[:ROWS_SHOWN]],
    }
    return Report(f"{source.name} has {len(outline.titles)} columns.", details=details)


def _is_dump(source: Source) -> bool:
    return Path(source.path).is_dir() or holds(source, pubobot.PLAYERS) or holds(source, pubobot.MATCHES)
