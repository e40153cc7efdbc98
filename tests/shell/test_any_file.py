"""Every kind of file, saved in any way and damaged in any way."""

import csv
import io
import re
from datetime import UTC, date, datetime, timedelta, timezone
from typing import NamedTuple

import openpyxl
import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from matchmaking.imports.layouts import MATCHES_FILE
from matchmaking.lobbies.party_files import LOBBY_FILE
from ratings.core.records import Mode, Result
from ratings.events.files import EVENTS_FILE
from ratings.kills.reports import KILLS_FILE
from ratings.players.files import PLAYERS_FILE
from tests.support.history import with_file
from tests.support.rollback import rolled_back
from tests.support.stored import stored_rows

# A day above 12 shows the order of day and month, as a fraction shows the decimal mark.
AT, EARLIER = datetime(2026, 3, 14, 20, 15, 30, tzinfo=UTC), datetime(2026, 3, 2, 8, 5, tzinfo=UTC)
LONG_ID, NAME = "1234567890123456789", 'Zoë "Z", Jr.; II'
TABLES = {
    "import_players": (
        PLAYERS_FILE,
        "player_id player_name mage_rank class_mastery levels_at discord_id tier",
        ["007", NAME, 30, 10, AT, LONG_ID, "A"],
        ["ash", None, 1, None, EARLIER, None, None],
    ),
    "import_matches": (
        MATCHES_FILE,
        "match_id played_at mode player_id player_name team result exiles damage left placement",
        ["01", AT, Mode.TEAM_DEATHMATCH, "007", NAME, 1, Result.WIN, 9, 12600.25, False, None],
        ["01", AT, Mode.TEAM_DEATHMATCH, LONG_ID, None, 2, Result.LOSS, 0, 1500.0, True, None],
        ["02", EARLIER, Mode.BATTLE_ROYALE, "007", NAME, None, None, None, None, None, 3],
    ),
    "import_kills": (
        KILLS_FILE,
        "match_id killed_at victim_id killer_id weapon arms_level",
        ["01", AT, LONG_ID, "007", "Épée", 10],
        ["01", EARLIER, "007", None, None, None],
    ),
    "import_events": (
        EVENTS_FILE,
        "event date player_id faction wins losses draws event_players",
        ["Cup, 2nd", date(2026, 3, 14), "007", "Légion", 4, 1, 0, 40],
        ["Open", date(2026, 4, 3), LONG_ID, "Fire", 0, 3, None, None],
    ),
    "balance": (
        LOBBY_FILE,
        "player_id rating party_id",
        ["007", 1712.25, "01"],
        [LONG_ID, 1500.0, "01"],
        ["ash", 980.0, None],
    ),
}
every_kind = pytest.mark.parametrize("kind", TABLES)


class Habits(NamedTuple):
    """How someone types a table and saves it. With no separator, it is a workbook."""

    separator: str = ","
    line_end: str = "\n"
    encoding: str = "utf-8"
    quoting: int = csv.QUOTE_MINIMAL
    case: object = str
    space: str = "_"
    padding: str = ""
    day: str = "%Y-%m-%d"
    clock: str = "T%H:%M:%S%z"
    marks: str = ",."
    grouping: str = ""
    flags: tuple = ("false", "true")
    above: tuple = ()
    between: tuple = ()
    is_reversed: bool = False

    def typed(self, value):
        if not self.separator and isinstance(value, int | float | date) and self.case is str:
            return value.replace(tzinfo=None) if isinstance(value, datetime) else value
        match value:
            case None:
                text = ""
            case bool():
                text = self.flags[value]
            case Mode() | Result():
                text = self.word(value.value)
            case float():
                text = f"{value:{self.grouping}.2f}".translate(str.maketrans(",.", self.marks))
            case datetime() if not self.clock:
                text = f"{value.timestamp():.0f}"
            case datetime():
                zone = timezone(timedelta(hours=5.5)) if "%z" in self.clock else UTC
                text = value.astimezone(zone).strftime(self.day + self.clock)
            case date():
                text = value.strftime(self.day)
            case _:
                text = str(value)
        return text + self.padding

    def word(self, word):
        return self.case(word.replace("_", self.space))

    def saved(self, header, rows):
        table = [list(map(self.word, header.split())), *(list(map(self.typed, row)) for row in rows)]
        lines = [*self.above]
        for row in table:
            lines += [row[::-1] if self.is_reversed else row, *self.between]
        if self.separator:
            text = io.StringIO()
            dialect = {"delimiter": self.separator, "lineterminator": self.line_end, "quoting": self.quoting}
            csv.writer(text, **dialect).writerows(lines)
            return text.getvalue().encode(self.encoding)
        book, content = openpyxl.Workbook(), io.BytesIO()
        for line in lines:
            book.active.append(line)
        book.save(content)
        return content.getvalue()


def either(*choices):
    return st.sampled_from(choices)


any_habits = st.builds(
    Habits,
    separator=either(",", ";", "\t", ""),
    line_end=either("\n", "\r\n", "\r"),
    encoding=either("utf-8", "utf-8-sig"),
    quoting=either(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
    case=either(str, str.upper, str.title),
    space=either("_", " ", "-", ""),
    padding=either("", " ", "\u00a0"),
    day=either(
        "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y"
    ),
    clock=either(" %H:%M:%S", " %H:%M:%S %z", " %I:%M:%S %p", ""),
    marks=either(",.", ".,", " ,", "'."),
    grouping=either("", ","),
    flags=either(("false", "true"), ("No", "Yes"), ("0", "1"), ("FALSE", "TRUE")),
    above=either((), (["Season one, by hand"], [])),
    between=either((), ([],), (["", "", ""],)),
    is_reversed=st.booleans(),
)
odd_cells = st.text('0123456789-/.:,+ Ee"\n\x00é#', max_size=12) | either(
    "007", "ash", "01", "2", "win", "true", "NaN", "-1", "9" * 400, "1e999", "1971-01-01", "2199-12-31 23:59"
)


@every_kind
@settings(max_examples=40)
@given(habits=any_habits)
def test_any_way_of_saving_a_table_gives_its_values(tmp_path, kind, habits):
    layout, header, *rows = TABLES[kind]
    (path := tmp_path / "file").write_bytes(habits.saved(header, rows))
    assert [row.values for row in TableFile(Source(str(path)), layout).rows()] == [
        {name: value for name, value in zip(header.split(), row, strict=True) if value is not None}
        for row in rows
    ]


def clean(kind):
    _, header, *rows = TABLES[kind]
    return Habits().saved(header, rows)


@st.composite
def damaged(draw, kind):
    """With a cell typed over, or a stretch of its bytes."""
    _, header, *rows = TABLES[kind]
    if draw(st.booleans()):
        rows = [list(row) for row in rows]
        draw(st.sampled_from(rows))[draw(st.integers(0, len(rows[0]) - 1))] = draw(odd_cells)
        return Habits().saved(header, rows)
    content = Habits(separator=draw(either(",", ""))).saved(header, rows)
    start = draw(st.integers(0, 999)) * len(content) // 1000
    return content[:start] + draw(st.binary(max_size=2)) + content[start + draw(either(0, 1, 9, 10**6)) :]


@every_kind
def test_any_damaged_file_is_taken_or_refused_whole(db, kind):
    if kind == "import_kills":
        with_file("import_matches", clean("import_matches"))
    before = stored_rows("ratings", "matchmaking")

    @settings(max_examples=15)
    @given(content=damaged(kind))
    def check(content):
        with rolled_back():
            try:
                with_file(kind, content)
            except CommandError as refusal:
                # A job reports a crash by the name of its exception.
                assert not re.match(r"\w+: ", str(refusal))  # noqa: PT017
                assert stored_rows("ratings", "matchmaking") == before

    check()
    with_file(kind, clean(kind))
