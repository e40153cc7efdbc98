"""Keeps Discord's messages right. Each is written afresh as it is sent, and only if its words have changed.

So after an outage a channel gets how things stand, and not all that happened meanwhile.
"""

import hashlib
import json
from collections.abc import Iterable
from datetime import timedelta
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils import timezone

from elefrac_admin.clock import is_recent, the_last
from matchmaking.cases.handling import note_delivery
from matchmaking.core.filing import LONGEST_MATCH
from matchmaking.discord import messages, rest
from matchmaking.discord.words import NO_PREVIEWS, Message, People
from matchmaking.lobbies.game import game_of
from matchmaking.models import (
    Claim,
    DeliveryFailure,
    DiscordApp,
    Interaction,
    Note,
    Offer,
    OutgoingMessage,
    Pickup,
    Queue,
)
from matchmaking.outbox.calling import LONGEST_PAUSE, Answer, Unreachable, Unsendable
from matchmaking.outbox.delivering import deliver, mark_changed
from matchmaking.queues import offers
from matchmaking.queues.advancing import note_check_shown
from matchmaking.queues.standing import standing_of
from matchmaking.results.claims import waiting_claim

Kind = OutgoingMessage.Kind
SERVICE = "discord"
MESSAGES_PER_ROUND, RETRY_SECONDS = 50, 5
# A message that is posted later than this notifies nobody.
PINGS_GO_STALE_AFTER = timedelta(minutes=5)
# An older list may be far up the channel, so a change posts it anew.
LISTS_GO_STALE_AFTER = timedelta(minutes=15)
# This is the wait when Discord says to try later, but not when.
SLOW_RETRY_SECONDS = 60
TOKEN_LASTS = timedelta(minutes=15)
# Discord knows nothing of a deferred answer until the deferral has reached it.
DEFERRAL_ARRIVES_WITHIN = timedelta(seconds=10)


class Wording(NamedTuple):
    message: Message
    # It can change without being marked, so it is looked at in every round.
    is_live: bool = False
    # It is not worth posting if it has not been posted yet.
    is_stale: bool = False


def channel(channel_id: str) -> str:
    return f"{SERVICE} channel {channel_id}"


def post_what_is_due() -> None:
    if settings.DISCORD_TOKEN and (app := DiscordApp.objects.first()):
        sender = _Sender(app)
        deliver(SERVICE, settings.DISCORD_TOKEN, sender.send, most=MESSAGES_PER_ROUND, prepare=sender.prepare)


def games_have_changed(match_ids: Iterable[str]) -> None:
    if DiscordApp.objects.exists():
        mark_changed(OutgoingMessage.objects.filter(pickup__lobby__external_id__among=list(match_ids)))


def announce_offer(offer: Offer, pickup: Pickup) -> None:
    where = channel(pickup.queue.channel_id)
    OutgoingMessage.objects.get_or_create(destination=where, kind=Kind.OFFER, pickup=pickup, subject=offer.pk)


def announce_claim(waiting: Claim, pickup: Pickup) -> None:
    if pickup.queue.channel_id:
        where = channel(pickup.queue.channel_id)
        OutgoingMessage.objects.get_or_create(
            destination=where, kind=Kind.CLAIM, pickup=pickup, subject=waiting.pk
        )


def announce_reply(note: Note) -> None:
    OutgoingMessage.objects.create(
        destination=f"{SERVICE} player {note.complainant_id}", kind=Kind.REPLY, subject=note.pk
    )


def announce_answer(interaction: Interaction) -> None:
    where = f"{SERVICE} interaction {interaction.pk}"
    OutgoingMessage.objects.create(destination=where, kind=Kind.ANSWER, subject=interaction.pk)


class _Sender:
    def __init__(self, app: DiscordApp) -> None:
        self._app = app

    def prepare(self) -> None:
        """Stores a message for each new game, list of sign-ups and ready check, whoever brought it about."""
        in_channels = Pickup.objects.filter(queue__in=Queue.objects.exclude(channel_id="")).select_related(
            "queue"
        )
        earliest, _ = the_last(LONGEST_MATCH)
        has_message = Exists(OutgoingMessage.objects.filter(pickup=OuterRef("pk"), kind=Kind.GAME))
        games = in_channels.filter(~has_message, lobby__formed_at__gte=max(earliest, self._app.connected_at))
        wanted = [(pickup, Kind.GAME, 0) for pickup in games.order_by("pk")]
        for pickup in in_channels.filter(state=Pickup.State.OPEN):
            wanted.append((pickup, Kind.SIGN_UPS, 0))
            if pickup.check_began_at:
                wanted.append((pickup, Kind.READY_CHECK, pickup.check_began_at))
        for pickup, kind, subject in wanted:
            where = channel(pickup.queue.channel_id)
            OutgoingMessage.objects.get_or_create(
                destination=where, kind=kind, pickup=pickup, subject=subject
            )

    def send(self, row: OutgoingMessage) -> DeliveryFailure | None:
        try:
            if row.kind == Kind.ANSWER:
                return self._send_answer(row)
            if row.kind == Kind.REPLY:
                return self._send_reply(row)
            return self._send_to_channel(row)
        except Unreachable as error:
            cause = f"Discord could not be reached ({error})"
            return DeliveryFailure(destination=SERVICE, cause=cause, pause_seconds=RETRY_SECONDS)
        except Unsendable:
            cause = "ELEFRAC_DISCORD_TOKEN or ELEFRAC_DISCORD_API holds something that cannot be sent"
            return DeliveryFailure(destination=SERVICE, cause=cause, is_final=True)

    def _send_to_channel(self, row: OutgoingMessage) -> DeliveryFailure | None:
        wording = _wording_of(row)
        if not row.remote_id:
            return self._post(row, wording)
        if _digest(wording.message) == row.digest:
            _note_right(row, wording)
            return None
        is_old = not (row.posted_at and is_recent(row.posted_at, LISTS_GO_STALE_AFTER))
        if row.kind == Kind.SIGN_UPS and wording.is_live and is_old:
            # The next round finds no list, and posts one.
            row.subject = row.pk
            row.save(update_fields=["subject"])
            wording = _wording_of(row)
        return self._edit(row, wording)

    def _post(self, row: OutgoingMessage, wording: Wording) -> DeliveryFailure | None:
        if wording.is_stale:
            row.delete()
            return None
        body = _first_post(row, wording.message)
        answer = self._ask("POST", _messages_path(row), body)
        if not answer.is_ok:
            return _failure(row, answer)
        if row.kind == Kind.READY_CHECK:
            note_check_shown(Pickup.objects.get(pk=row.pickup_id or 0), row.subject)
        row.remote_id, row.posted_at = str(rest.field_of(answer, "id")), timezone.now()
        row.save(update_fields=["remote_id", "posted_at"])
        # Otherwise an edit follows. It shows the names of those who were not pinged, or mends a second try,
        # which is answered with what the first one posted.
        pings_all = body["allowed_mentions"]["users"] == wording.message.mentioned
        if pings_all and rest.field_of(answer, "content") in (None, body["content"]):
            _note_right(row, wording)
        return _pause_after(row, answer)

    def _edit(self, row: OutgoingMessage, wording: Wording) -> DeliveryFailure | None:
        """A refusal that is about one message does not hold up its channel."""
        answer = self._ask("PATCH", f"{_messages_path(row)}/{row.remote_id}", wording.message.as_json())
        if answer.is_ok:
            _note_right(row, wording)
            return _pause_after(row, answer)
        if rest.field_of(answer, "code") == rest.TOO_MANY_OLD_EDITS:
            pause = timedelta(seconds=max(rest.pause_asked(answer), SLOW_RETRY_SECONDS))
            row.paused_until = timezone.now() + min(pause, LONGEST_PAUSE)
            row.save(update_fields=["paused_until"])
        elif not rest.is_about_the_message(answer):
            return _failure(row, answer)
        elif row.digest:
            row.delete()  # It is posted again if it still matters.
        else:
            # This edit follows a post, so posting again would go round for ever.
            _note_right(row, wording)
        return None

    def _send_reply(self, row: OutgoingMessage) -> DeliveryFailure | None:
        note = Note.objects.select_related("complainant").get(pk=row.subject)
        player = [note.complainant.person] if note.complainant else []
        trouble = "their Discord id is no longer known"
        for discord_id in People(player).ids(player):
            answer = self._ask("POST", "/users/@me/channels", {"recipient_id": discord_id})
            if answer.is_ok:
                path = f"/channels/{quote(str(rest.field_of(answer, 'id')))}/messages"
                answer = self._ask("POST", path, _first_post(row, messages.about_reply(note)))
            if answer.will_pass or answer.status == HTTPStatus.UNAUTHORIZED:
                return _failure(row, answer)
            if rest.field_of(answer, "code") == rest.INBOXES_OPENED_TOO_FAST:
                return DeliveryFailure(destination=row.destination, pause_seconds=SLOW_RETRY_SECONDS)
            is_closed = (
                answer.status == HTTPStatus.FORBIDDEN or rest.field_of(answer, "code") == rest.INBOX_CLOSED
            )
            refusal = "their inbox is closed to the bot" if is_closed else rest.cause_of(answer)
            trouble = "" if answer.is_ok else refusal
        note_delivery(note, trouble)
        row.delete()
        return None

    def _send_answer(self, row: OutgoingMessage) -> DeliveryFailure | None:
        interaction = Interaction.objects.filter(pk=row.subject, at__range=the_last(TOKEN_LASTS)).first()
        if interaction:
            path = (
                f"/webhooks/{self._app.application_id}/{quote(interaction.token, safe='')}/messages/@original"
            )
            answer = self._ask("PATCH", path, interaction.answer or Message("Done.").as_json())
            if answer.will_pass:
                return _failure(row, answer)
            if not answer.is_ok and is_recent(row.at, DEFERRAL_ARRIVES_WITHIN):
                return DeliveryFailure(destination=row.destination, pause_seconds=1)
        row.delete()
        return None

    def _ask(self, method: str, path: str, body: Any) -> Answer:
        return rest.ask(method, path, body, site_url=self._app.site_url)


def _wording_of(row: OutgoingMessage) -> Wording:
    pickup = Pickup.objects.select_related("queue", "lobby").get(pk=row.pickup_id or 0)
    if row.kind == Kind.OFFER:
        offer = Offer.objects.get(pk=row.subject)
        is_open = offers.is_open(offer)
        return Wording(messages.about_offer(offer), is_live=is_open, is_stale=not is_open)
    if pickup.lobby and row.kind == Kind.CLAIM:
        game, waiting = game_of(pickup.lobby), waiting_claim(pickup.lobby)
        if game.is_open and waiting and waiting.pk == row.subject:
            return Wording(messages.about_claim(pickup, game, waiting), is_live=True)
        return Wording(messages.about_ended_claim(pickup), is_stale=True)
    if pickup.lobby and row.kind == Kind.GAME:
        message = messages.about_game(pickup, game_of(pickup.lobby))
        is_fresh = is_recent(pickup.lobby.formed_at, PINGS_GO_STALE_AFTER)
        return Wording(message if is_fresh else message._replace(pinged=()))

    is_here = pickup.state == Pickup.State.OPEN and row.destination == channel(pickup.queue.channel_id)
    if row.kind == Kind.SIGN_UPS:
        if row.subject:
            return Wording(messages.about_replaced_sign_ups(pickup.queue), is_stale=True)
        if is_here:
            return Wording(messages.about_sign_ups(pickup.queue, standing_of(pickup)), is_live=True)
        return Wording(messages.about_ended_sign_ups(pickup), is_stale=True)
    if is_here and pickup.check_began_at == row.subject:
        return Wording(messages.about_ready_check(standing_of(pickup)), is_live=True)
    return Wording(messages.about_ended_ready_check(pickup), is_stale=True)


def _first_post(row: OutgoingMessage, message: Message) -> dict[str, Any]:
    """With the same nonce, a retry posts once."""
    nonce = hashlib.sha256(f"{row.pk} {row.at.isoformat()}".encode()).hexdigest()[:25]
    # These two are posted only while they still wait for an answer.
    may_ping = row.kind in (Kind.READY_CHECK, Kind.CLAIM) or is_recent(row.at, PINGS_GO_STALE_AFTER)
    body = message.as_json(only=message.pinged if may_ping else ())
    return body | {"flags": NO_PREVIEWS, "nonce": nonce, "enforce_nonce": True}


def _messages_path(row: OutgoingMessage) -> str:
    return f"/channels/{row.destination.rpartition(' ')[2]}/messages"


def _digest(message: Message) -> str:
    return hashlib.sha256(json.dumps(message.as_json()).encode()).hexdigest()


def _note_right(row: OutgoingMessage, wording: Wording) -> None:
    """Discord shows this wording. The row stays due if it is live, or was marked again meanwhile."""
    stored = OutgoingMessage.objects.filter(pk=row.pk)
    if (digest := _digest(wording.message)) != row.digest:
        stored.update(digest=digest)
    if not wording.is_live:
        stored.filter(changes=row.changes).update(changes=0)


def _pause_after(row: OutgoingMessage, answer: Answer) -> DeliveryFailure | None:
    pause = rest.pause_asked(answer)
    return DeliveryFailure(destination=row.destination, pause_seconds=pause) if pause else None


def _failure(row: OutgoingMessage, answer: Answer) -> DeliveryFailure:
    is_for_all = answer.status == HTTPStatus.UNAUTHORIZED or rest.field_of(answer, "global") is True
    where = SERVICE if is_for_all else row.destination
    if answer.status == HTTPStatus.TOO_MANY_REQUESTS:
        return DeliveryFailure(destination=where, pause_seconds=rest.pause_asked(answer))
    return DeliveryFailure(
        destination=where,
        cause=rest.cause_of(answer),
        is_final=not answer.will_pass,
        pause_seconds=RETRY_SECONDS,
    )
