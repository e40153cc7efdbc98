"""What the channel is told, as things stand now. Nothing here reads a rating, a tier or a chance."""

from elefrac_admin.models import current_site
from elefrac_admin.wording import score_line
from matchmaking.discord.marks import mark_of
from matchmaking.discord.words import Button, Message, People, Style, countdown, label
from matchmaking.lobbies.game import Game, State
from matchmaking.models import Claim, Note, Offer, Pickup, Queue
from matchmaking.outbox.markup import escaped
from matchmaking.queues import offers
from matchmaking.queues.standing import Standing
from matchmaking.results.claims import (
    is_disputed,
    is_on_record_elsewhere,
    moves_made,
    standing_claims,
    waiting_claim,
)

WAITING_SHOWN, CLAIMS_SHOWN = 10, 3


def about_sign_ups(queue: Queue, now: Standing | None) -> Message:
    """`now` is the pickup that is filling, if there is one."""
    players, waiting = (now.players, now.waiting) if now else ([], [])
    people, mark = People(players + waiting), mark_of(now.pickup) if now else 0

    def lines() -> list[str]:
        more = f" and {len(waiting) - WAITING_SHOWN} more" if len(waiting) > WAITING_SHOWN else ""
        return [
            f"**{label(queue)}** has {len(players)} of {queue.seats} players"
            + (f": {people.all(players)}" if players else "."),
            *([f"Next in line: {people.all(waiting[:WAITING_SHOWN])}{more}"] if waiting else []),
        ]

    buttons = [
        Button("Join", "join", [queue.pk, mark], Style.PRIMARY),
        Button("Leave", "leave", [queue.pk, mark]),
    ]
    if now and now.is_full and not queue.starts_when_full:
        buttons.append(Button("Roll", "roll", [mark], Style.PRIMARY))
    return Message(people.fitted(lines), buttons)


def about_ended_sign_ups(pickup: Pickup) -> Message:
    what = {Pickup.State.ROLLED: "filled, and became a game", Pickup.State.CLEARED: "was cleared"}
    return Message(f"**{label(pickup.queue)}** {what.get(Pickup.State(pickup.state), 'has moved')}.")


def about_replaced_sign_ups(queue: Queue) -> Message:
    return Message(f"The list of **{label(queue)}** is further down.")


def about_ready_check(now: Standing) -> Message:
    people, pickup = People(now.asked), now.pickup
    text = people.fitted(
        lambda: [
            f"**{label(pickup.queue)}** is full. Are you ready, {people.all(now.asked)}?",
            f"Whoever has not answered is dropped {countdown(pickup.ready_by or pickup.opened_at)}.",
        ]
    )
    mark = mark_of(pickup)
    buttons = [
        Button("Ready", "ready", [mark], Style.PRIMARY),
        Button("Leave", "leave", [pickup.queue_id, mark]),
    ]
    return Message(text, buttons, people.ids(now.asked))


def about_ended_ready_check(pickup: Pickup) -> Message:
    return Message(f"The ready check of **{label(pickup.queue)}** is over.")


def about_game(pickup: Pickup, game: Game) -> Message:
    claims = standing_claims(game.lobby) if game.is_open else []
    people = People([*game.players.values(), *(one.player.person for one in claims)])
    on_a_map = f", on **{label(game.map)}**" if game.map else ""
    waiting = waiting_claim(game.lobby) if claims else None
    deadline, mark, seen = waiting and waiting.counts_at, mark_of(pickup), moves_made(game.lobby)

    def lines() -> list[str]:
        said = [f"{people.one(one.player.person)} reports {_claimed(one)}." for one in claims[-CLAIMS_SHOWN:]]
        if deadline:
            said.append(f"It counts {countdown(deadline)}, or as soon as the other side agrees.")
        elif is_disputed(game):
            said.append("The reports disagree, so a trustee or a moderator has to settle it.")
        elif claims:
            said.append("It waits for the moderators.")
        return [
            f"**{label(pickup.queue)}**: game {pickup.pk}{on_a_map}",
            *(f"Side {side}: {people.all(players)}" for side, players in enumerate(game.line_ups, 1)),
            *(said or [_result_of(game)]),
        ]

    if not game.is_open:
        again = [] if pickup.queue.is_closed else [Button("Join the next", "join", [pickup.queue_id, 0])]
        return Message(people.fitted(lines), again)
    buttons = [
        Button("Side 1 won", "result", [mark, seen, 1], Style.PRIMARY),
        Button("Side 2 won", "result", [mark, seen, 2], Style.PRIMARY),
        Button("Draw", "result", [mark, seen, 0]),
        Button("Reroll", "reroll", [mark, seen]),
        Button("Call off", "clear", [mark], Style.DANGER),
    ]
    return Message(people.fitted(lines), buttons, people.ids(game.players.values()))


def about_claim(pickup: Pickup, game: Game, one: Claim) -> Message:
    """An edit of the game's message notifies nobody, so this one calls on those who have yet to agree."""
    own_side = game.side_of(one.player.person_key)
    others = [
        player for side, players in enumerate(game.line_ups, 1) if side != own_side for player in players
    ]
    people = People([*others, one.player.person])
    text = people.fitted(
        lambda: [
            f"Is this right, {people.all(others)}?",
            f"In game {pickup.pk}, {people.one(one.player.person)} reports {_claimed(one)}.",
            f"It counts {countdown(one.counts_at or one.at)}, unless you /report something else.",
        ]
    )
    return Message(text, pinged=people.ids(others))


def about_ended_claim(pickup: Pickup) -> Message:
    return Message(f"A report of game {pickup.pk} no longer waits for an answer. See the game's message.")


def about_offer(offer: Offer) -> Message:
    going, coming = offer.going.person, offer.coming.person
    people = People([going, coming])
    if offers.is_open(offer):
        text = f"Are you dropping out, {people.one(going)}? {people.one(coming)} offers to play for you."
        return Message(
            text, [Button("Accept", "accept", [mark_of(offer)], Style.PRIMARY)], people.ids([going])
        )
    if offer.is_accepted:
        return Message(f"In place of {people.one(going)}, {people.one(coming)} has come in.")
    return Message(f"The offer of {people.one(coming)} to play for {people.one(going)} is over.")


def about_reply(note: Note) -> Message:
    return Message(f"The moderators of {label(current_site().name)} have answered you:\n{escaped(note.text)}")


def _claimed(one: Claim) -> str:
    return (f"that side {one.winner} won" if one.winner else "a draw") + _score(one.scores, one.winner)


def _result_of(game: Game) -> str:
    if game.is_open:
        return "When it is over, press the winner or use /report."
    if game.state == State.CANCELLED and is_on_record_elsewhere(game.lobby):
        return "This game is over. Its result came from the game server or from staff."
    if game.winner is None:
        return "Staff have voided this game." if game.state == State.VOIDED else "This game was called off."
    return f"**{game.outcome}**{_score(game.scores, game.winner)}."


def _score(scores: tuple[float, float] | None, winner: int) -> str:
    """The winner's score comes first."""
    return f", {score_line(*(scores[::-1] if winner == 2 else scores))}" if scores else ""
