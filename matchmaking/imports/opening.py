"""Opens a matches file in whichever shape it has."""

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress
from elefrac_admin.tablefile.grids import Grid, open_grids
from elefrac_admin.tablefile.header import names_any_of
from elefrac_admin.tablefile.layout import Choice, Layout
from elefrac_admin.tablefile.outline import Outline, outline_of
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from matchmaking.imports.games import HistoryFile
from matchmaking.imports.guessing import guess_shape
from matchmaking.imports.guessing.columns import Pairs
from matchmaking.imports.layouts import (
    PLAYER_ROWS,
    SHEET,
    WINNERS_SHEET,
    default_mode,
    shape_with,
    side_columns,
    with_modes,
    with_side_words,
)
from matchmaking.imports.match_files import MatchesFile
from matchmaking.imports.sheets import Reread, Sheet
from ratings.modes.editing import plan_modes
from ratings.players.identities import stored_ids


def open_history(source: Source, progress: Progress, reread: Reread | None = None) -> HistoryFile:
    new_modes = plan_modes(source.new_modes)
    mode, grids = default_mode(source.mode, new_modes), open_grids(source)
    shape = shape_of(source, grids)

    def columns_that_would_fit(outline: Outline) -> Pairs:
        guessed, pairs = guess_shape(outline)
        return pairs if guessed is shape else shape.guess_by_title(outline.titles)

    layout = with_modes(shape, new_modes, has_default=bool(mode))._replace(guess=columns_that_would_fit)
    if source.in_order:
        layout = layout.with_column("played_at", required=False)
    file = TableFile(source, layout, grids, stored_ids=stored_ids)
    if shape is SHEET:
        layout = with_side_words(layout, [file.titles_of("team_1"), file.titles_of("team_2")])
        file = TableFile(source, layout, grids)
    for theirs, ours in source.values:
        if ours and not any(isinstance(column, Choice) and column.knows(ours) for column in layout.columns):
            raise Refusal(
                f"In --value {theirs}={ours}, {ours!r} is no mode, side or result. A new mode needs "
                "add_mode or --add-mode NAME."
            )
    if shape is PLAYER_ROWS:
        return MatchesFile(file, progress, mode, new_modes)
    return Sheet(file, progress, mode, new_modes, reread)


def shape_of(source: Source, grids: list[Grid]) -> Layout:
    """The columns that are mapped decide it, then those that are named, and last of all its looks."""
    if mapped := shape_with(ours for ours, theirs in source.columns if theirs):
        return mapped
    if names_any_of(grids, PLAYER_ROWS, {"player_id"}):
        return PLAYER_ROWS
    for shape in (SHEET, WINNERS_SHEET):
        if names_any_of(grids, shape, set(side_columns(shape))):
            return shape
    outline = outline_of(grids)
    return guess_shape(outline)[0] if outline else PLAYER_ROWS
