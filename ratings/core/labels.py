"""A label is a name that many rows share, such as a map's. An erasure changes it everywhere, or nowhere."""

from collections.abc import Callable
from enum import StrEnum

from ratings.core.reports import MatchReport, ScoreLine


class LabelKind(StrEnum):
    MAP = "map"
    CLASS = "class"
    BOT = "bot"
    WEAPON = "weapon"
    MODE = "mode"
    FACTION = "faction"
    EVENT = "event"
    SEASON = "season"
    QUEUE = "queue"
    SERVER = "server"
    RULE_SET = "rule set"
    SETTING = "setting"
    STAFF = "staff account"


# Given a label, it returns the same one or its stand-in.
Relabel = Callable[[LabelKind, str], str]


def same_label(kind: LabelKind, label: str) -> str:
    return label


def with_labels(report: MatchReport, relabel: Relabel) -> MatchReport:
    """The report is still recognised as the same game."""
    changed = report._replace(
        mode=relabel(LabelKind.MODE, report.mode),
        map=report.map and relabel(LabelKind.MAP, report.map),
        lines=tuple(_line_with_labels(line, relabel) for line in report.lines),
    )
    if changed == report or changed.fingerprint() == report.fingerprint():
        return changed
    return changed._replace(pinned_fingerprint=report.fingerprint())


def _line_with_labels(line: ScoreLine, relabel: Relabel) -> ScoreLine:
    if line.player_class:
        line = line._replace(player_class=relabel(LabelKind.CLASS, line.player_class))
    if line.is_bot:
        name = line.player_name and relabel(LabelKind.BOT, line.player_name)
        line = line._replace(player_id=relabel(LabelKind.BOT, line.player_id), player_name=name)
    return line
