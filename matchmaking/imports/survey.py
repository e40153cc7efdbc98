"""Looks a stranger's file over, so that an admin can say what its columns and words mean."""

from collections import Counter
from contextlib import suppress
from typing import Any

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.names import storable
from elefrac_admin.tablefile.grids import open_grids
from elefrac_admin.tablefile.header import find_header
from elefrac_admin.tablefile.outline import Outline, outline_of
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.zipped import holds
from matchmaking.imports.guessing import guess_shape
from matchmaking.imports.guessing.columns import Columns
from matchmaking.imports.guessing.words import guess_result
from matchmaking.imports.layouts import PLAYER_ROWS, with_modes
from matchmaking.imports.opening import shape_of
from matchmaking.imports.pubobot import MATCHES
from ratings.models import MatchImport

ROWS_SHOWN, MOST_COLUMNS = 5, 100
# A column with more different words than this holds no modes, sides or results.
MOST_WORDS = 40
_REMEMBERED = (
    "columns",
    "values",
    "mode",
    "new_modes",
    "time_zone",
    "date_order",
    "decimal",
    "names_between",
    "in_order",
    "source_name",
    "as_read",
)


def first_step(source: Source) -> tuple[str, dict[str, Any]]:
    """Returns the kind of job that an upload needs, and the options to add for it."""
    if holds(source, MATCHES):
        return "import_pubobot", {}
    try:
        grids = open_grids(source)
        outline = outline_of(grids)
    except Refusal:  # The preview reports it.
        return "import_matches", {}
    if outline is None or source.columns or len(outline.titles) < 2:
        return "import_matches", {}
    shape = shape_of(source, grids)
    with suppress(Refusal):
        layout = with_modes(shape, [], has_default=bool(source.mode))
        header = find_header(grids, layout.with_column("played_at", required=not source.in_order))
        if shape is PLAYER_ROWS or header.names & {"winner", "team_1_score", "winners", "final_score"}:
            return "import_matches", _remembered(source, header.digest)
    options = _remembered(source, outline.digest)
    return "import_matches" if options else "survey_file", options


def survey(source: Source, progress: Progress) -> Report:
    progress("Reading the file")
    outline = outline_of(open_grids(source))
    if outline is None:
        raise Refusal(f"{source.name} is empty or unreadable.")
    if len(outline.titles) > MOST_COLUMNS:
        raise Refusal(f"{source.name} has over {MOST_COLUMNS} columns. Delete those that are not needed.")
    words: dict[int, dict[str, None]] = {position: {} for position in range(len(outline.titles))}
    for number, cells in outline.grid.rows():
        for position in list(words) if number > outline.header_row else ():
            if position < len(cells) and cells[position] not in (None, outline.titles[position]):
                words[position][storable(str(cells[position]))] = None
                if len(words[position]) > MOST_WORDS:
                    del words[position]
    details = {
        "titles": list(map(storable, outline.titles)),
        "references": list(map(storable, outline.references)),
        "first_rows": [list(map(storable, row)) for row in outline.first_rows[:ROWS_SHOWN]],
        "words": [list(words.get(position, ())) for position in range(len(outline.titles))],
        "players_called_like_results": sorted(map(storable, _players_called_like_results(outline))),
        "proposed": [(ours, storable(theirs)) for ours, theirs in guess_shape(outline)[1]],
    }
    return Report(f"{source.name} has {len(outline.titles)} columns.", details=details)


def _players_called_like_results(outline: Outline) -> set[str]:
    """Even is a draw in one club, and a first name in another."""
    columns = Columns(outline)
    in_columns = Counter(
        name for pool in columns.pools for at in pool for name in set().union(*columns.names[at])
    )
    return {name for name, count in in_columns.items() if count > 1 and guess_result(name) is not None}


def _remembered(source: Source, header: str) -> dict[str, Any]:
    """Undoing an import forgets its mapping. What the admin has chosen this time comes first."""
    earlier = MatchImport.objects.filter(
        state=MatchImport.State.LIVE, header=header, job__kind__in=("import_matches", "read_again")
    )
    options = earlier.order_by("pk").values_list("job__parameters__source", flat=True).last() or {}
    if not any(options.get(name) for name in ("columns", "values", "mode", "names_between", "in_order")):
        return {}
    unset = (name for name in _REMEMBERED if getattr(source, name) == Source._field_defaults[name])
    return {name: options[name] for name in unset if name in options} | {"skip_bad": True}
