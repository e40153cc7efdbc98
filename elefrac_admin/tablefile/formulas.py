"""Formulas that were saved without their value, as scripts write them. Read as empty, they would mislead."""

from collections.abc import Container
from dataclasses import dataclass

from elefrac_admin.errors import Refusal


@dataclass(frozen=True)
class UnsavedFormula:
    address: str
    sheet: str


def without_unsaved(cells: list[object], needed: Container[int]) -> list[object]:
    """Refuses one in a position that is needed. The others count as empty."""
    if UnsavedFormula not in map(type, cells):
        return cells
    for position, cell in enumerate(cells):
        if isinstance(cell, UnsavedFormula) and position in needed:
            raise Refusal(
                f"Cell {cell.address} of the sheet {cell.sheet!r} is a formula with no saved value. "
                "Recalculate the file in a spreadsheet program and save it again, or put values in place of "
                "its formulas."
            )
    return [None if isinstance(cell, UnsavedFormula) else cell for cell in cells]
