"""A balancing decision laid out for people: its options by name, beside the sides as played."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from matchmaking.core.decisions import Decision, Handicap, Option, appraise, decide
from matchmaking.core.parties import Member, Split, members
from matchmaking.core.splits import CannotSplit
from matchmaking.core.tier_draft import drafted_split
from matchmaking.lobbies.storage import balance_rules
from matchmaking.models import BalanceDecision, Lobby, LobbyChange
from ratings.ledger.comparison import SMALLEST_MOVE
from ratings.models import Generation, Player, RuleSet
from ratings.players.tiers import tiers_of

DRAFTS_TRIED = 20

# It is a lobby's first decision, or that of a reroll.
Record = BalanceDecision | LobbyChange
NamedParty = list[tuple[Player, Member]]


class OptionRow(NamedTuple):
    label: str
    option: Option
    # It says who would change sides, beside the split that was played or else the one that was chosen.
    difference: str
    was_played: bool


class BalancingReview(NamedTuple):
    record: Record | None
    decision: Decision
    sentence: str
    parties: list[NamedParty]
    rows: list[OptionRow]
    # The gap of the sides as played by today's ledger, if the ratings in the record were different.
    revised_gap: float | None
    # The least and the widest gap of several tier drafts.
    draft_gaps: tuple[float, float] | None

    @property
    def handicaps(self) -> list[tuple[Player, Handicap]]:
        players = {member.player: player for party in self.parties for player, member in party}
        return [(players[h.player], h) for h in self.decision.wave.handicaps] if self.decision.wave else []


def latest_record(lobby: Lobby) -> Record | None:
    """Returns the decision behind the lobby's present sides, unless a tier draft made them."""
    reroll = lobby.changes.filter(kind=LobbyChange.Kind.REROLL, reason="").last()
    if reroll:
        return reroll if reroll.record else None
    return BalanceDecision.objects.filter(lobby=lobby).first()


def review_record(
    record: Record, played: Split | None = None, live: RuleSet | None = None
) -> BalancingReview:
    decision, rule_set = record.decision, live or record.rule_set or Generation.live().rule_set
    return _review(record.lobby.external_id, record, decision, decision.explanation(), played, rule_set)


def review_without_record(match_id: str, played: Split, rule_set: RuleSet) -> BalancingReview | None:
    """Reviews an imported match from the ratings before it, or returns `None` if it is too large."""
    try:
        parties = played.parties
        decision = decide(parties, match_id, rule_set.rules, balance_rules(rule_set), in_join_order=False)
    except CannotSplit:
        return None
    as_played, best = appraise(played, rule_set.rules), decision.chosen
    sentence = (
        f"The sides as played were a {as_played.shape} with a gap of {as_played.gap:.1f} points; "
        f"the balancer would have made a {best.shape} with a gap of {best.gap:.1f}."
    )
    if as_played.same_teams(best):
        sentence = f"The balancer would have chosen the same sides. {decision.explanation()}"
    return _review(match_id, None, decision, sentence, played, rule_set)


def _review(
    match_id: str,
    record: Record | None,
    decision: Decision,
    sentence: str,
    played: Split | None,
    rule_set: RuleSet,
) -> BalancingReview:
    if record:
        options = [("Chosen", decision.chosen)]
    else:
        options = [("The balancer's" if decision.preferences else "Closest split", decision.chosen)]
    options += [(f"Alternative {rank}", option) for rank, option in enumerate(decision.runners_up, 1)]
    if decision.join_order:
        options.append(("Join order", decision.join_order))
    as_played = appraise(played, rule_set.rules) if played else None
    options = [(label, option.facing(as_played or decision.chosen)) for label, option in options]
    played_parties = list(played.parties) if played else []
    players = Player.with_hidden.in_bulk(
        [member.player for member in members(decision.parties + played_parties)]
    )

    parties = [[(players[member.player], member) for member in party] for party in decision.parties]
    same_players = as_played and _players_of(as_played) == _players_of(decision.chosen)
    baseline = as_played if as_played and same_players else options[0][1]

    def row(label: str, option: Option) -> OptionRow:
        was_played = bool(as_played and as_played.same_teams(option))
        return OptionRow(label, option, _difference(option, baseline, players), was_played)

    rows = [row(label, option) for label, option in options]
    lobby = members(decision.parties)
    tiers = tiers_of([member.player for member in lobby])
    seeds = [match_id, *(f"{match_id} {number}" for number in range(1, DRAFTS_TRIED))]
    drafts = list(filter(None, (drafted_split(lobby, tiers, seed) for seed in seeds)))
    gaps = [drafted.gap() for drafted in drafts]
    if drafts:
        option = appraise(drafts[0], rule_set.rules).facing(as_played or decision.chosen)
        parted = any(len({option.team_of(m.player) for m in party}) > 1 for party in decision.parties)
        label = "Tier draft, one of many" + (", splitting a party" if parted else "")
        rows.append(row(label, option))
    if as_played and not any(listed.was_played for listed in rows):
        rows.append(row("As played", as_played))

    recorded = {member.player: member.rating for member in lobby}
    is_revised = any(
        abs(recorded.get(m.player, m.rating) - m.rating) >= SMALLEST_MOVE for m in members(played_parties)
    )
    revised_gap = as_played.gap if as_played and is_revised else None
    draft_gaps = (min(gaps), max(gaps)) if gaps else None
    return BalancingReview(record, decision, sentence, parties, rows, revised_gap, draft_gaps)


def _players_of(option: Option) -> set[int]:
    return {*option.team_1, *option.team_2}


def _difference(option: Option, baseline: Option, players: Mapping[int, Player]) -> str:
    def names(keys: Iterable[int]) -> str:
        return " + ".join(sorted(players[key].name for key in keys))

    if option.same_teams(baseline):
        return f"A {option.shape} with a gap of {option.gap:.1f}."
    to_2, to_1 = {*baseline.team_1} & {*option.team_2}, {*baseline.team_2} & {*option.team_1}
    changes = []
    if to_1 and to_2:
        changes.append(f"swap {names(to_2)} and {names(to_1)}")
    elif to_1 or to_2:
        changes.append(f"move {names(to_1 | to_2)} to side {1 if to_1 else 2}")
    if absent := _players_of(baseline) - _players_of(option):
        changes.append(f"without {names(absent)}")
    if added := _players_of(option) - _players_of(baseline):
        changes.append(f"with {names(added)}")
    shape = "" if option.shape == baseline.shape else f" as a {option.shape},"
    said = ", ".join(changes)
    return f"{said[0].upper()}{said[1:]}:{shape} gap {option.gap:.1f} instead of {baseline.gap:.1f}."
