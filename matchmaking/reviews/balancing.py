"""A balancing decision laid out for people: its options by name, beside the sides as played."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from elefrac_admin.wording import percent
from matchmaking.core.aims import Aim
from matchmaking.core.decisions import Decision, Handicap, Option, appraise, decide
from matchmaking.core.makers import Maker
from matchmaking.core.parties import Member, Split, members
from matchmaking.core.splits import CannotSplit
from matchmaking.core.tier_draft import drafted_split
from matchmaking.lobbies.places import places_in, players_by_key, sides_of
from matchmaking.lobbies.storage import balance_rules
from matchmaking.models import BalanceDecision, Lobby, LobbyChange
from matchmaking.reviews.credits import credits_in
from matchmaking.reviews.short_sides import how_short_sides_fare
from ratings.ledger.comparison import SMALLEST_MOVE
from ratings.models import Generation, Match, Player, RuleSet
from ratings.players.tiers import tiers_of

DRAFTS_TRIED = 20

# It is a lobby's first decision, or that of a reroll.
Record = BalanceDecision | LobbyChange
NamedParty = list[tuple[Player, Member]]


class Played(NamedTuple):
    """The sides as played, under the live rules. The option has the win chance that the ledger stores."""

    split: Split
    aim: Aim
    option: Option


class OptionRow(NamedTuple):
    label: str
    option: Option
    # It says who would change sides, beside the split that was played or else the one that was chosen.
    difference: str
    was_played: bool
    # It is `None` if the sides are uneven, and the option's own chance ignores that.
    win_chance: float | None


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
    # Each says what a side of the chosen split is credited with, and why.
    credits: list[str]
    # It says how short sides have fared, for an uneven lobby that has not played and has no win chance.
    short_sides: str = ""
    # It says what each chance is, if the record's for the sides as played is not the ledger's.
    two_chances: str = ""

    @property
    def handicaps(self) -> list[tuple[Player, Handicap]]:
        players = {member.player: player for party in self.parties for player, member in party}
        return [(players[h.player], h) for h in self.decision.wave.handicaps] if self.decision.wave else []


def latest_record(lobby: Lobby) -> Record | None:
    """Returns the balancer's choice at the lobby's last split, whoever made that. A tier draft has none."""
    kinds = (LobbyChange.Kind.REROLL, LobbyChange.Kind.SIDES_SENT)
    if latest := lobby.changes.filter(kind__in=kinds, reason="").last():
        return latest if latest.record else None
    return BalanceDecision.objects.filter(lobby=lobby).select_related("lobby", "rule_set").first()


def review_record(
    record: Record, played: Played | None = None, live: RuleSet | None = None
) -> BalancingReview:
    rule_set = record.rule_set or live or Generation.live().rule_set
    lobby, decision = record.lobby, _facing(record.decision, played)
    review = _review(lobby.external_id, lobby.mode, record, decision, played, rule_set)
    if lobby.maker == Maker.ELSEWHERE:
        review = review._replace(
            sentence=_beside_sides_made_elsewhere(lobby, record.decision, played), credits=[]
        )
    elif lobby.maker == Maker.STAFF:
        review = review._replace(sentence=f"Staff changed the sides after this split. {review.sentence}")
    if played is None:
        if review.rows[0].win_chance is not None:
            return review
        sizes = len(decision.chosen.team_1), len(decision.chosen.team_2)
        return review._replace(short_sides=how_short_sides_fare(Generation.live(), sizes))

    now, rows = played.option, review.rows
    is_shown = not now.players_short or (live or rule_set).prices_head_count
    then = next((row.win_chance for row in rows if row.option.same_sides(now)), None)
    if not any(row.option.same_sides(now) for row in rows):
        rows.append(_as_played_row(now, review, is_shown))
    elif is_shown and then is not None and percent(then) != percent(now.win_chance):
        review = review._replace(
            two_chances=f"The balancer gave side 1 {percent(then)} when the lobby was formed. The "
            f"{percent(now.win_chance)} above is by the ledger and the rules as they are now, and knows the "
            "match's own time and map."
        )
    recorded = {member.player: member.rating for member in members(decision.parties)}
    is_revised = any(
        abs(recorded.get(m.player, m.rating) - m.rating) >= SMALLEST_MOVE
        for m in members(played.split.parties)
    )
    return review._replace(revised_gap=now.gap if is_revised else None)


def _beside_sides_made_elsewhere(lobby: Lobby, decision: Decision, played: Played | None) -> str:
    sent = sides_of(places_in(lobby))
    ours, theirs = decision.chosen, decision.sides_as_split(sent)
    if theirs is None:
        compared = f"Of the players that it had then, the balancer would have made a {ours.shape}"
    elif ours.has_team({member.player for member in members(theirs.side_1)}):
        compared = f"The balancer would have chosen the same teams, a {ours.shape}"
    else:
        compared = (
            "They were a {}v{}".format(*theirs.sizes)
            + f" with a gap of {theirs.gap():.1f} points, and the balancer would have made a {ours.shape}"
        )
    compared += f" with a gap of {ours.gap:.1f} points."
    if played and not (
        theirs and all(played.option.has_team(m.player for m in members(side)) for side in theirs)
    ):
        shape, gap = played.option.shape, played.option.gap
        as_played = f"The game was then played as another {shape}, with a gap of {gap:.1f}."
        return f"Another matchmaker made this lobby's sides. {compared} {as_played}"
    return f"Another matchmaker made these sides. {compared}"


def review_without_record(match: Match, played: Played, rule_set: RuleSet) -> BalancingReview | None:
    """Reviews an imported match from the ratings before it, or returns `None` if it is too large."""
    rules, balance, as_played = rule_set.rules, balance_rules(rule_set), played.option
    try:
        parties = played.split.parties
        decision = decide(parties, match.external_id, rules, balance, in_join_order=False, aim=played.aim)
    except CannotSplit:
        return None
    decision = _facing(decision, played)
    # The ledger's own chance stands for the sides as played, so that the page has only one.
    best, *others = (
        as_played if o.same_sides(as_played) else o for o in (decision.chosen, *decision.runners_up)
    )
    decision = replace(decision, chosen=best, runners_up=others)
    review = _review(match.external_id, match.mode, None, decision, played, rule_set)
    if not any(row.option.same_sides(as_played) for row in review.rows):
        is_shown = not as_played.players_short or rule_set.prices_head_count
        review.rows.append(_as_played_row(as_played, review, is_shown))
    if as_played.same_sides(best):
        return review._replace(sentence=f"The balancer would have chosen the same sides. {review.sentence}")

    def described(option: Option) -> str:
        if decision.even_chance:
            return f"a {option.shape} with a {percent(option.win_chance)} chance for side 1"
        credited = " after credits" if decision.has_credits else ""
        return f"a {option.shape} with a gap of {decision.counted_gap(option):.1f} points{credited}"

    sentence = (
        f"The sides as played were {described(as_played)}; the balancer would have made {described(best)}."
    )
    return review._replace(sentence=sentence, credits=[])


def _facing(decision: Decision, played: Played | None) -> Decision:
    """Numbers the sides as they were played, unless one side is worth more than the other."""
    if decision.side_credit:
        return decision
    chosen = decision.chosen.facing(played.option) if played else decision.chosen
    like = played.option if played else chosen
    return replace(
        decision,
        chosen=chosen,
        runners_up=[option.facing(like) for option in decision.runners_up],
        join_order=decision.join_order and decision.join_order.facing(like),
    )


def _review(
    match_id: str,
    mode: str,
    record: Record | None,
    decision: Decision,
    played: Played | None,
    rule_set: RuleSet,
) -> BalancingReview:
    """`rule_set` is the one that the decision was made by."""
    rules, aim, lobby = rule_set.rules, decision.aim(rule_set.rules), members(decision.parties)
    as_played = played.option if played else None
    label = "The balancer's" if record or decision.preferences else decision.rule
    if record and record.lobby.maker != Maker.ELSEWHERE:
        label = "Chosen"
    options = [(label, decision.chosen)]
    options += [(f"Alternative {rank}", option) for rank, option in enumerate(decision.runners_up, 1)]
    if decision.join_order:
        options.append(("Join order", decision.join_order))

    tiers = tiers_of([member.player for member in lobby])
    seeds = [match_id, *(f"{match_id} {number}" for number in range(1, DRAFTS_TRIED))]
    drafts = list(filter(None, (drafted_split(lobby, tiers, seed) for seed in seeds)))
    if drafts:
        drafted = appraise(drafts[0], rules, aim)
        if drafted.facing(as_played or decision.chosen) is not drafted:
            drafted = appraise(drafts[0].swapped(), rules, aim)
        parted = any(len({drafted.team_of(m.player) for m in party}) > 1 for party in decision.parties)
        # A draft knows no parties. Sides that are listed already keep the chance that they have there.
        known = [option for _, option in options] + ([as_played] if as_played and not record else [])
        drafted = next((option for option in known if option.same_sides(drafted)), drafted)
        options.append(("Tier draft, one of many" + (", splitting a party" if parted else ""), drafted))

    players = players_by_key(_players_of(decision.chosen) | _players_of(as_played or decision.chosen))
    same_players = as_played and _players_of(as_played) == _players_of(decision.chosen)
    baseline = as_played if as_played and same_players else decision.chosen
    is_priced = rule_set.rating_model.values_parties or (aim.credits_move_chance and aim.short_side_credit)
    rows = [
        OptionRow(
            label,
            option,
            _difference(option, baseline, players, decision),
            was_played=bool(as_played and as_played.same_sides(option)),
            win_chance=option.win_chance if is_priced or not option.players_short else None,
        )
        for label, option in options
    ]
    parties = [[(players[member.player], member) for member in party] for party in decision.parties]
    gaps = [drafted.gap() for drafted in drafts]
    draft_gaps = (min(gaps), max(gaps)) if gaps else None
    credits = credits_in(decision.split_of(decision.chosen), aim, rules, mode)
    return BalancingReview(record, decision, decision.explanation(), parties, rows, None, draft_gaps, credits)


def _as_played_row(option: Option, review: BalancingReview, shows_chance: bool) -> OptionRow:
    chosen = review.decision.chosen
    players = Player.with_hidden.in_bulk(_players_of(chosen) | _players_of(option))
    baseline = option if _players_of(option) == _players_of(chosen) else chosen
    difference = _difference(option, baseline, players, review.decision)
    return OptionRow("As played", option, difference, True, option.win_chance if shows_chance else None)


def _players_of(option: Option) -> set[int]:
    return {*option.team_1, *option.team_2}


def _difference(option: Option, baseline: Option, players: Mapping[int, Player], decision: Decision) -> str:
    def names(keys: Iterable[int]) -> str:
        return " + ".join(sorted(players[key].name for key in keys))

    is_credited = decision.has_credits and not decision.even_chance
    gap, usual = (decision.counted_gap(o) if is_credited else o.gap for o in (option, baseline))
    credited = " after credits" if is_credited else ""
    if option.same_sides(baseline):
        return f"A {option.shape} with a gap of {gap:.1f}{credited}."
    to_2, to_1 = {*baseline.team_1} & {*option.team_2}, {*baseline.team_2} & {*option.team_1}
    changes = []
    if option.same_teams(baseline):
        changes.append("the same teams on each other's sides")
    elif to_1 and to_2:
        changes.append(f"swap {names(to_2)} and {names(to_1)}")
    elif to_1 or to_2:
        changes.append(f"move {names(to_1 | to_2)} to side {1 if to_1 else 2}")
    if absent := _players_of(baseline) - _players_of(option):
        changes.append(f"without {names(absent)}")
    if added := _players_of(option) - _players_of(baseline):
        changes.append(f"with {names(added)}")
    shape = "" if option.shape == baseline.shape else f" as a {option.shape},"
    said = ", ".join(changes)
    return f"{said[0].upper()}{said[1:]}:{shape} gap {gap:.1f} instead of {usual:.1f}{credited}."
