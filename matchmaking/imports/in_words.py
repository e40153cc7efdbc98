"""One match as a sentence, by which an admin can see that a file was understood."""

from django.utils import dateformat

from elefrac_admin.logs import printable
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.wording import score
from ratings.core.days import is_undated
from ratings.core.records import SIDES, Winner
from ratings.core.reports import MatchReport
from ratings.models import Player


def in_words(report: MatchReport, file: TableFile) -> str:
    """Gives, for example, "Ada and Cy beat Bo and Di, 3-1, on 5 January 2026"."""
    known = Player.objects.filter(external_id__among=[line.player_id for line in report.lines])
    names = dict(known.values_list("external_id", "name"))
    sides = [
        _listed(
            [n.player_name or names.get(n.player_id) or n.player_id for n in report.lines if n.team == side]
        )
        for side in SIDES
    ]
    scores = [report.team_1_score, report.team_2_score]
    if report.winner == Winner.SIDE_2:
        sides.reverse()
        scores.reverse()
    verb = "met" if report.winner is None else "drew with" if report.winner == Winner.DRAW else "beat"
    words = f"{sides[0]} {verb} {sides[1]}"
    if None not in scores:
        words += f", {'-'.join(map(score, scores))}"
    if is_undated(report.played_at):
        return printable(f"{words}, on an unknown date")
    when = dateformat.format(report.played_on or file.as_local(report.played_at), "j F Y")
    return printable(f"{words}, on {when}")


def _listed(names: list[str]) -> str:
    shown = [f"“{name}”" if "," in name or " and " in name else name for name in names]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]])) or "nobody"
