from collections.abc import Sequence

from elefrac_admin.db.bulk import insert_rows
from matchmaking.core.backtest import played_split
from matchmaking.core.warnings import play_warnings, split_warnings
from matchmaking.models import MatchWarning
from matchmaking.services.lobbies import balance_rules, proposed_sides
from ratings.core.replay import Outcome
from ratings.models import Generation


def store_warnings(generation: Generation, outcomes: Sequence[Outcome]) -> None:
    rated = [outcome for outcome in outcomes if outcome.changes]
    rules = balance_rules(generation.rule_set)
    proposed = proposed_sides([outcome.match.match_id for outcome in rated])
    rows = []
    for outcome in rated:
        match, split = outcome.match, played_split(outcome)
        findings = [*split_warnings(split, rules), *play_warnings(match.humans, proposed[match.match_id])]
        rows += [(generation.pk, match.key, match.played_at, str(finding.concern)) for finding in findings]
    insert_rows(MatchWarning, ("generation", "match", "played_at", "concern"), rows)
