"""Keeps what was erased out of the results and files that arrive afterwards."""

from typing import NamedTuple

from more_itertools import flatten

from matchmaking.core.redaction import Redactor, Words
from matchmaking.services.imports.games import Games
from ratings.core.reports import MatchReport
from ratings.services.players.identities import renamed_matches, stand_ins_for, without_identities


class SentResult(NamedTuple):
    """Everything that is stored of a result and can hold people's words."""

    report: MatchReport
    body: str
    flaws: list[str]
    warnings: list[str]


def without_erased(sent: SentResult, mentioned: set[str]) -> SentResult:
    """`mentioned` holds every player id in the body, those in the parts that were dropped too."""
    report = sent.report
    stand_ins, renamed = stand_ins_for([report], mentioned), renamed_matches([report.match_id])
    if not (stand_ins or renamed):
        return sent
    named = [line for line in report.humans if line.player_name]
    names = [str(line.player_name) for line in named if line.player_id in stand_ins]
    others = [str(line.player_name) for line in named if line.player_id not in stand_ins]
    redactor = Redactor(stand_ins, Words([*stand_ins, *names], others).erase, renamed)
    match_id = renamed.get(report.match_id, report.match_id)
    return SentResult(
        without_identities(report, stand_ins)._replace(match_id=match_id),
        redactor.json_text(sent.body),
        redactor.value(sent.flaws),
        redactor.value(sent.warnings),
    )


def remove_erased_from(found: Games) -> bool:
    """Changes a part of a file in place, and says whether it named anyone who was erased."""
    if stand_ins := stand_ins_for(game.report for game in flatten(found.values())):
        for games in found.values():
            games[:] = [game._replace(report=without_identities(game.report, stand_ins)) for game in games]
    renamed = renamed_matches(found)
    for sent, present in renamed.items():
        found[present] = [
            game._replace(report=game.report._replace(match_id=present)) for game in found.pop(sent)
        ]
    return bool(stand_ins or renamed)
