"""Taking back a result that was entered by hand."""

from functools import cached_property

from elefrac_admin.audit.models import Channel
from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from matchmaking.core.filing import Hold
from matchmaking.corrections.kinds.of_matches import OfAMatch
from matchmaking.lobbies.game import Game, Move, game_of
from matchmaking.lobbies.places import record_change
from matchmaking.models import Lobby, ReceivedResult
from matchmaking.results.filing import file_under, require_uncorrected, take_out
from matchmaking.results.own_entries import CONFIRMED
from matchmaking.results.releasing import about_filed, file_what_was_held
from matchmaking.results.states import Status, hold, move
from matchmaking.sources.reading import counting, sources_of
from ratings.ledger.changes import Touched


class TakeBack(OfAMatch):
    """The result is discarded, and its game is open again."""

    # It can happen many times in a night, and only ever to one of the latest matches.
    makes_previews_stale = False

    @cached_property
    def result(self) -> ReceivedResult:
        return ReceivedResult.objects.get(pk=self.correction.changes["result"])

    def check(self) -> None:
        if self.result.status != Status.ACCEPTED:
            raise Refusal(f"{self.result} no longer counts, so there is nothing to take back.")
        match = self.required_match()
        require_uncorrected([match])
        if game := self._game():
            game.require(Move.TAKE_BACK)
        others = (source for source in counting(sources_of([match])[match]) if source.result != self.result)
        if self.result.server_id or any(source.report.has_result for source in others):
            raise Refusal(CONFIRMED)

    def apply(self, touched: Touched) -> list[str]:
        take_out(self.result, touched, Hold.TAKEN_BACK)
        move(self.result, Status.DISCARDED, because=Hold.TAKEN_BACK)
        if game := self._game():
            by = Actor(Channel.PAGE, self.result.entered_by)
            record_change(game.lobby, Move.TAKE_BACK, by, game.places)
        return about_filed(file_what_was_held(touched, under=[self.correction.match_id]))

    def undo(self, touched: Touched) -> list[str]:
        match_id, game = self.correction.match_id, self._game()
        if self.matches.filter(has_result=True).exists():
            raise Refusal(f"{match_id} has been given a result since. To change that one, edit it.")
        if self.result.status not in (Status.DISCARDED, Status.HELD):
            raise Refusal(f"{self.result} has been dealt with in the inbox since.")
        if game:
            game.require(Move.RESULT)
            record_change(game.lobby, Move.RESULT, None, game.places, played_at=self.result.played_at)
        hold(self.result, Hold.TAKEN_BACK)
        file_under(self.result, match_id, touched)
        return []

    def _game(self) -> Game | None:
        lobby = Lobby.objects.filter(external_id=self.correction.match_id).first()
        return game_of(lobby) if lobby else None
