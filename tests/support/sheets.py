"""Imports sheets as an admin would, and says in a few letters which games are stored."""

import io

import openpyxl

from ratings.models import Match
from tests.support.history import import_matches


def sheet(content, *options):
    return import_matches(content, "--mode", "dominion", *options)


def guess(content, *options):
    return sheet(content, "--guess", *options)


def games():
    """Gives each match in rating order, as "Ada Cy > Bo Di" or, for a draw, "Ada = Bo"."""
    found = []
    for match in Match.objects.filter(has_result=True).order_by("played_at", "external_id"):
        lines = sorted(match.participants.values_list("player__external_id", "team"))
        sides = [" ".join(player for player, team in lines if team == side) for side in (1, 2)]
        found.append((" > " if match.winner else " = ").join(sides[::-1] if match.winner == 2 else sides))
    return found


def workbook(rows, merged=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(content)
    return content.getvalue()
