"""What looks like a slip on a busy night, such as a game that someone else has entered too.

Each is only asked about, because rematches and forfeits are real. Players are given by key.
"""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone
from more_itertools import flatten, map_reduce

from elefrac_admin.questions import Question
from elefrac_admin.wording import score_line, span
from matchmaking.core.filing import LONGEST_MATCH
from matchmaking.lobbies.booking import games_holding
from matchmaking.lobbies.game import Game, game_of, match_of
from matchmaking.lobbies.places import parties_of
from matchmaking.models import Lobby, Pickup
from matchmaking.results.doubts import about_leavers
from matchmaking.results.played import Played, played_by
from matchmaking.results.winners import Outcome
from ratings.models import Match, Player
from ratings.players.identities import known_people

JUST_PLAYED, TYPED_TIMES_DIFFER_BY = timedelta(minutes=10), timedelta(minutes=30)
# It stands for anyone who has no account yet.
NEWCOMER = 0


class NewGame:
    """A game that someone wants to start, beside those that its players are in or have just finished."""

    def __init__(self, mode: str, parties: Sequence[Sequence[int]], after: Lobby | None) -> None:
        self._mode, self._parties, self._after = mode, set(map(frozenset, parties)), after
        self._people = set(flatten(parties))
        self._unfinished = [game_of(lobby) for lobby in dict.fromkeys(games_holding(self._people).values())]

    def started_already(self) -> Lobby | None:
        for game in self._unfinished:
            if (game.lobby.mode, set(map(frozenset, parties_of(game.places)))) == (self._mode, self._parties):
                return game.lobby
        return None

    def replaces(self) -> list[Lobby]:
        """Gives any game that was started by hand for mostly the same players, as after going back."""
        return [
            game.lobby
            for game in self._unfinished
            if _mostly_the_same(set(game.people), self._people)
            and game.lobby.server_id is None
            and not Pickup.objects.filter(lobby=game.lobby).exists()
        ]

    def questions(self) -> Iterator[Question]:
        replaced = self.replaces()
        for lobby in replaced:
            text = (
                f"Most of these players have teams already, in {lobby}. If that game was played, give its "
                "result first. Going on calls it off."
            )
            yield Question(f"replaces {lobby.pk}", text, _page_of(lobby), "Go to that game.")
        yield from about_other_games(self._people, but_for=replaced)
        for played in self._just_finished():
            text = f"These players finished {played.match} {_ago(played.match)}. Is this a rematch?"
            yield _about_a_match(played.match, text)

    def _just_finished(self) -> list[Played]:
        """Whoever has pressed Next game knows of that game, but not of any since."""
        now = timezone.now()
        if self._after is None:
            return [
                one for one in played_by(self._people, now - JUST_PLAYED, now) if one.people == self._people
            ]
        known = match_of(self._after)
        since = max(known.played_at if known else self._after.formed_at, now - LONGEST_MATCH)
        later = played_by(self._people, since, now)
        return [one for one in later if one.match != known and _mostly_the_same(one.people, self._people)]


def about_other_games(people: Collection[int], but_for: Collection[Lobby] = ()) -> Iterator[Question]:
    busy = games_holding(people)
    for lobby, theirs in map_reduce(busy, busy.__getitem__).items():
        if lobby not in but_for:
            names = ", ".join(sorted(map(str, Player.with_hidden.filter(pk__in=theirs))))
            text = f"The game {lobby} has no result yet, and has {names} in it."
            yield Question(f"busy {lobby.pk} {sorted(theirs)}", text, _page_of(lobby), "Go to that game.")


def about_a_tap(game: Game, outcome: Outcome) -> Iterator[Question]:
    yield from _about_the_score(outcome)
    leavers = set(known_people(outcome.left).values())
    if sentence := about_leavers([[player in leavers for player in side] for side in game.sides]):
        yield Question(f"left {sorted(leavers)}", f"Note that {sentence}.")
    for played in played_by(game.people, game.lobby.formed_at, timezone.now()):
        if played.people == set(game.people):
            text = (
                f"These players got a result {_ago(played.match)}, as {played.match}. Is this another game?"
            )
            yield _about_a_match(played.match, text)


def about_a_past_result(sides: list[set[int]], outcome: Outcome) -> Iterator[Question]:
    yield from _about_the_score(outcome)
    people, at = set(flatten(sides)), outcome.played_at or timezone.now()
    for played in played_by(people, at - TYPED_TIMES_DIFFER_BY, at + TYPED_TIMES_DIFFER_BY):
        if _has_that_result(played, sides, outcome):
            apart = span(*sorted([at, played.match.played_at]))
            text = f"{played.match} has the same sides and result, {apart} apart. Is this a rematch?"
            yield _about_a_match(played.match, text)
    for lobby in dict.fromkeys(games_holding(people).values()):
        if lobby.formed_at <= at + JUST_PLAYED and _mostly_the_same(set(game_of(lobby).people), people):
            text = f"These players have the game {lobby}, which waits for its result. Is this another game?"
            yield Question(f"waits {lobby.pk}", text, _page_of(lobby), "Give the result there.")


def _about_the_score(outcome: Outcome) -> Iterator[Question]:
    first, second = outcome.team_1_score, outcome.team_2_score
    if first is not None and second is not None:
        by_score = 0 if first == second else 1 if first > second else 2
        if by_score != outcome.winner:
            said = f"side {outcome.winner} won" if outcome.winner else "it was a draw"
            text = f"You say that {said}, but the score is {score_line(first, second)}. Is that right?"
            yield Question(f"score {outcome.winner} {first} {second}", text)


def _has_that_result(played: Played, sides: list[set[int]], outcome: Outcome) -> bool:
    """The sides may have been typed the other way round. Two different scores tell two games apart."""
    match = played.match
    winner, scores = match.winner, [match.team_1_score, match.team_2_score]
    if played.sides == sides[::-1]:
        winner, scores = winner and 3 - winner, scores[::-1]
    elif played.sides != sides:
        return False
    typed = [outcome.team_1_score, outcome.team_2_score]
    return winner == outcome.winner and (None in scores or None in typed or scores == typed)


def _mostly_the_same(one: set[int], other: set[int]) -> bool:
    return 2 * len(one & other) > max(len(one), len(other))


def _about_a_match(match: Match, text: str) -> Question:
    """A game's page shows no rating, and a match's page does."""
    lobby = Lobby.objects.filter(external_id=match.external_id).first()
    return Question(
        f"repeats {match.pk}", text, _page_of(lobby) if lobby else match.get_absolute_url(), "See it."
    )


def _ago(match: Match) -> str:
    now = timezone.now()
    return "just now" if now - match.played_at < timedelta(minutes=1) else f"{span(match.played_at, now)} ago"


def _page_of(lobby: Lobby) -> str:
    return reverse("play:game", args=[lobby.pk])
