"""Proposes what a stranger's columns mean, from their titles and from what their cells hold.

A proposal is always shown: on the mapping page, or as the options that `--guess` prints.
"""

from elefrac_admin.tablefile.layout import Layout
from elefrac_admin.tablefile.outline import Outline
from matchmaking.imports.guessing.columns import Columns, Pairs
from matchmaking.imports.guessing.player_rows import guess_player_rows, has_a_row_per_player
from matchmaking.imports.guessing.sheets import guess_sheet
from matchmaking.imports.layouts import PLAYER_ROWS


def guess_shape(outline: Outline) -> tuple[Layout, Pairs]:
    """Returns the likeliest shape, and pairs of our column and theirs."""
    by_player = Columns(outline)
    guess_player_rows(by_player)
    if not has_a_row_per_player(by_player):
        by_match = Columns(outline)
        if shape := guess_sheet(by_match):
            return shape, by_match.pairs()
    return PLAYER_ROWS, by_player.pairs()
