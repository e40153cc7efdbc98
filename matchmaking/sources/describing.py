"""Says in words how a stored match differs from its sources."""

from datetime import date, datetime
from typing import Any

from django.db.models import Q

from elefrac_admin.wording import day, exact_time, score, score_line
from matchmaking.core.differences import Difference, differences
from matchmaking.sources.reading import has_sources_on_record, sources_of
from matchmaking.sources.working_out import due_facts
from ratings.core.days import is_undated
from ratings.core.reports import MatchFacts
from ratings.matches.storing import stored_facts
from ratings.models import IsLive, Match
from ratings.players.identities import kept_ids

RESULTS = {None: "no result", 0: "a draw", 1: "a win for side 1", 2: "a win for side 2"}
# These are told of in a sentence of their own, or follow from one.
_TOLD_APART = {"winner", "has_result", "fingerprint", "result", "team_1_score", "team_2_score"}
MOST_SHOWN = 8


def changes_due(match_id: str) -> list[str]:
    """Says what working a match out again would change. It is empty if nothing would."""
    under_its_id = Match.with_hidden.filter(Q(external_id=match_id) | Q(freed_id=match_id))
    hidden = list(under_its_id.filter(has_sources_on_record()).exclude(IsLive("imported_by")))
    shown = list(Match.objects.filter(external_id=match_id))
    sentences = []
    for match, due in due_facts(sources_of(hidden + shown), kept_ids()).items():
        if match in shown and due:
            sentences += _in_words(stored_facts([match.pk])[match.pk], due)
        elif match in shown:
            sentences.append("It counts, though every source of it has been undone.")
        elif due:
            sentences.append(f"It was hidden, though an import that is in use gives {RESULTS[due.winner]}.")
    return sentences


def _in_words(stored: MatchFacts, due: MatchFacts) -> list[str]:
    found = differences(stored, due)
    fields, sentences = {difference.field for difference in found}, []
    if "winner" in fields:
        sentences.append(f"It has {RESULTS[stored.winner]}, and its sources give {RESULTS[due.winner]}.")
    if fields & {"team_1_score", "team_2_score"}:
        sentences.append(f"It has {_scores(stored)}, and its sources give {_scores(due)}.")
    sentences += [_sentence(difference) for difference in found if difference.field not in _TOLD_APART]
    if found and not sentences:
        sentences.append("It is not the scoreboard that its sources give.")
    return sentences[:MOST_SHOWN]


def _scores(facts: MatchFacts) -> str:
    first, second = facts.report.team_1_score, facts.report.team_2_score
    if (first is None) != (second is None):
        return "a score for one side only"
    return "no scores" if first is None else f"the score {score_line(first, second)}"


def _sentence(difference: Difference) -> str:
    player_id, field, stored, due = difference
    what = f"{field.replace('_', ' ')}{f' of {player_id}' if player_id else ''}"
    return f"For the {what}, it has {_shown(stored)}, and its sources give {_shown(due)}."


def _shown(value: Any) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, list):
        return ", ".join(map(score, value)) or "nothing"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return "an unknown date" if is_undated(value) else exact_time(value)
    if isinstance(value, date):
        return day(value)
    return value if isinstance(value, str) else score(value)
