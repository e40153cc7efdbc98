"""Everything that the match page shows."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from elefrac_admin.models import current_site
from matchmaking.core.decisions import appraise
from matchmaking.core.makers import Maker
from matchmaking.core.parties import LobbyPlace, Member, Split, members, split_as_played
from matchmaking.core.warnings import Finding, match_warnings, quiet_notes
from matchmaking.lobbies.aiming import aim_of
from matchmaking.lobbies.game import lobby_called
from matchmaking.lobbies.makers import makers_of
from matchmaking.lobbies.storage import balance_rules, lobby_places
from matchmaking.lobbies.story import Happening, story_of
from matchmaking.models import Case
from matchmaking.reviews.balancing import (
    BalancingReview,
    Played,
    latest_record,
    review_record,
    review_without_record,
)
from matchmaking.reviews.credits import credits_in
from matchmaking.reviews.margins import Margin, margin_of
from matchmaking.reviews.short_sides import how_short_sides_fare
from ratings.core.records import (
    MODES_WITHOUT_SIDES,
    SIDES,
    Change,
    ScoreTerms,
    Strength,
    has_sides,
)
from ratings.ledger.facts import read_records
from ratings.ledger.reading import changes_by_player, score_terms_of, standings_going_into
from ratings.matches.voids import in_range_of
from ratings.models import Correction, Generation, Match, MatchRating, Participant
from ratings.players.identities import with_aliases

# A class is judged rare from this many recent matches, if they name enough classes to tell.
CLASS_SAMPLE_MATCHES, LEAST_CLASS_SAMPLE = 500, 200


class ScoreboardRow(NamedTuple):
    participant: Participant
    line: Change | None
    provisional: bool
    score_terms: ScoreTerms | None

    @property
    def figures(self) -> list[tuple[str, str, float | None]]:
        """Gives each stat, the site's own word for it, and their value if the scoreboard has one."""
        words = {"score": "Score"} | current_site().words
        return [(stat, word, getattr(self.participant, stat)) for stat, word in words.items()]

    @property
    def rest_of_bonus(self) -> float | None:
        """Gives what is left of the bonus, without the parts that came from scores."""
        terms = self.score_terms or ScoreTerms()
        return self.line.bonus - terms.for_margin - terms.for_own_score if self.line else None


class SideReview(NamedTuple):
    """`team` is `None` for players who are on no side."""

    team: int | None
    seats: list[ScoreboardRow]
    won: bool
    mean: float | None
    # It is `None` too if the sides are uneven, and the rules' chance ignores that.
    win_chance: float | None
    score: float | None


class MatchReview(NamedTuple):
    match: Match
    generation: Generation
    # `None` while the match waits for a replay.
    rating: MatchRating | None
    sides: list[SideReview]
    warnings: list[Finding]
    notes: list[str]
    balancing: BalancingReview | None
    played: Played | None
    lobby: dict[int, LobbyPlace]
    story: list[Happening]
    margin: Margin
    # These say what is in the win chance besides the ratings or, in its place, how short sides have fared.
    credits: list[str]
    short_sides: str
    maker: Maker

    @property
    def seats(self) -> list[ScoreboardRow]:
        return [seat for side in self.sides for seat in side.seats]

    @property
    def is_rated(self) -> bool:
        return bool(self.rating and not self.rating.unrated)

    @property
    def stat_columns(self) -> dict[str, str]:
        """Gives the stats that anyone has, with their words, so that both sides show the same columns."""
        figures = [seat.figures for seat in self.seats]
        return {
            stat: word
            for column in zip(*figures, strict=True)
            for stat, word, value in column
            if value is not None
        }

    @property
    def why_no_bonus(self) -> str:
        if any(seat.line and seat.line.impact is not None for seat in self.seats):
            return ""
        if any(seat.participant.player_id is None for seat in self.seats):
            return "a bot played"
        if not self.generation.model.reads_stats:
            return "these rules do not use stats"
        if not self.match.pvp_stats:
            return "the stats were not all against humans"
        return "no stat was reported for everyone"


def review_match(match: Match) -> MatchReview:
    live = Generation.live()
    rating = MatchRating.objects.filter(generation=live, match=match).first()
    lines = changes_by_player(live, match)
    score_terms = score_terms_of(live, [match.pk]).get(match.pk, {})
    seats = []
    for participant in match.participants.select_related("player"):
        player = participant.player_id or 0
        line = lines.get(player)
        provisional = bool(line and line.number <= live.rules.provisional_matches)
        seats.append(ScoreboardRow(participant, line, provisional, score_terms.get(player)))

    (facts,) = read_records(Match.objects.filter(pk=match.pk))
    rated_humans, lobby = facts.humans, lobby_places([match.external_id])[match.external_id]
    if not any(human.party for human in facts.humans):
        parties = {player: place.party for player, place in lobby.items()}
        facts = facts._replace(humans=tuple(h._replace(party=parties.get(h.player)) for h in facts.humans))
        for seat in seats:
            seat.participant.party = parties.get(seat.participant.player_id or 0)

    before, played = standings_going_into(live, match), None
    credits, short_sides = [], ""
    if before and facts.winner is not None and before.keys() == {human.player for human in facts.humans}:
        split, as_rated = (
            split_as_played((h, Member.of(h.player, before[h.player], live.rules)) for h in humans)
            for humans in (facts.humans, rated_humans)
        )
        played = _played(match, split, live, rating, score_terms)
        credits = credits_in(as_rated, played.aim, live.rules, match.mode) if live.credits else []
    sizes = Counter(human.team for human in facts.humans)
    if rating and not rating.unrated and sizes[1] != sizes[2] and not live.rule_set.prices_head_count:
        short_sides = how_short_sides_fare(live, (sizes[1], sizes[2]))

    formed = lobby_called(match.external_id)
    record = latest_record(formed) if formed else None
    balancing = review_record(record, played, live.rule_set) if record else None
    warnings, notes = [], []
    if played:
        rules = balance_rules(live.rule_set)
        ratings = [lines[human.player].rating_before for human in facts.humans]
        warnings = match_warnings(facts, ratings, lobby, rules)
        rare = _rare_classes(match, seats, rules.rare_class_share)
        notes = list(quiet_notes(facts.humans, sum(seat.provisional for seat in seats), rare))
        balancing = balancing or review_without_record(match, played, live.rule_set)
    if balancing and balancing.credits == credits:
        balancing = balancing._replace(credits=[])  # Once is enough.
    return MatchReview(
        match,
        live,
        rating,
        _sides(match, rating, seats, shows_chance=not short_sides),
        warnings,
        notes,
        balancing,
        played,
        lobby,
        story_of(formed) if formed else [],
        margin_of(match),
        credits,
        short_sides,
        makers_of([match.pk])[match.pk],
    )


def _played(
    match: Match, split: Split, live: Generation, rating: MatchRating | None, terms: dict[int, ScoreTerms]
) -> Played:
    side_edge = 0.0
    if own := terms.get(split.side_1[0][0].player) if split.side_1 else None:
        lobby = [Strength(member.rating, member.rd) for member in members(split.parties)]
        side_edge = own.side_advantage / live.model.spread(lobby)
    aim = aim_of(live.rule_set, "" if match.winners_first else match.mode, side_edge)
    option = appraise(split, live.rules, aim)
    if rating and rating.win_chance is not None:
        option = replace(option, win_chance=rating.win_chance)
    return Played(split, aim, option)


def _sides(
    match: Match, rating: MatchRating | None, seats: list[ScoreboardRow], *, shows_chance: bool
) -> list[SideReview]:
    def in_display_order(seat: ScoreboardRow) -> tuple[object, ...]:
        who, before = seat.participant, seat.line.rating_before if seat.line else 0
        return (
            who.placement is None,
            who.placement,
            who.player_id is None,
            who.party is None,
            who.party,
            -before,
        )

    is_sided = has_sides(match.mode) or match.winner is not None
    scores: dict[int | None, float | None] = {1: match.team_1_score, 2: match.team_2_score}
    forecasts: dict[int | None, tuple[float | None, float | None]] = {}
    if rating and rating.win_chance is not None:
        forecasts = {1: (rating.mean_1, rating.win_chance), 2: (rating.mean_2, 1 - rating.win_chance)}
    sides = []
    for team in (*SIDES, None):
        on_side = [seat for seat in seats if (seat.participant.team if is_sided else None) == team]
        if on_side:
            on_side.sort(key=in_display_order)
            won = bool(team) and match.winner == team
            mean, win_chance = forecasts.get(team, (None, None))
            sides.append(
                SideReview(team, on_side, won, mean, win_chance if shows_chance else None, scores.get(team))
            )
    return sides


def _rare_classes(match: Match, seats: list[ScoreboardRow], rare_share: float) -> list[str]:
    present = {seat.participant.player_class for seat in seats} - {""}
    if not present:
        return []
    # Told which modes to include, SQLite would fetch and sort all their matches.
    team_matches = Match.objects.exclude(mode__in=MODES_WITHOUT_SIDES)
    recent = team_matches.filter(played_at__lte=match.played_at).order_by("-played_at")
    lines = Participant.objects.filter(match__in=recent[:CLASS_SAMPLE_MATCHES]).exclude(player_class="")
    picks: Counter[str] = Counter()
    for name, count in lines.order_by().values_list("player_class").annotate(Count("pk")):
        picks[name.casefold()] += count
    if picks.total() < LEAST_CLASS_SAMPLE:
        return []
    return sorted(name for name in present if picks[name.casefold()] < rare_share * picks.total())


def corrections_of(match: Match) -> QuerySet[Correction]:
    people = match.participants.values("player")
    voids = Correction.objects.filter(with_aliases(people, "player"), kind=Correction.Kind.VOID_PLAYER)
    covering = [void.pk for void in voids if Match.objects.filter(in_range_of(void), pk=match.pk).exists()]
    about = Q(match_id=match.external_id) | Q(pk__in=covering)
    return Correction.objects.filter(about).exclude(state=Correction.State.REJECTED).order_by("pk")


def case_about(match: Match) -> Case | None:
    """Returns the case about this game or, failing that, about another result that had its id."""
    found = Case.objects.filter(Q(match_id=match.external_id) | Q(fingerprint=match.fingerprint))
    return max(
        found.order_by("pk"),
        key=lambda c: (c.fingerprint == match.fingerprint, c.match_id == match.external_id),
        default=None,
    )
