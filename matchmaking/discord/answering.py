"""Answers an interaction within the three seconds that Discord allows, and carries it out once.

If the database is busy, the answer is put off. A thread then carries the interactions out in the order in
which they came, and their answers go through the outbox.
"""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from enum import IntEnum
from functools import partial
from typing import Any

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from elefrac_admin.clock import the_last
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.db.waiting import waiting_at_most
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.ticks import tick_soon
from matchmaking.discord import commands, posting
from matchmaking.discord.asking import Asker
from matchmaking.discord.interactions import Sent, Type
from matchmaking.discord.player_commands import is_top_slow
from matchmaking.discord.words import NO_PREVIEWS, ONLY_FOR_THE_CALLER, Message
from matchmaking.models import DiscordApp, Guild, Interaction
from matchmaking.outbox.markup import escaped
from ratings.ledger.generations import ratings_lock

logger = logging.getLogger(__name__)

# How long an interaction waits for the database before its answer is put off.
PATIENCE_SECONDS = 1.0


class Response(IntEnum):
    PONG = 1
    MESSAGE = 4
    LATER = 5
    SUGGESTIONS = 8


class Backlog:
    """Work that was put off. One thread does it, in order."""

    def __init__(self) -> None:
        self._thread, self._last = ThreadPoolExecutor(1), Future[None]()
        self._last.set_result(None)

    @property
    def is_empty(self) -> bool:
        return self._last.done()

    def add(self, work: Callable[[], object]) -> None:
        self._last = self._thread.submit(self._do, work)

    def _do(self, work: Callable[[], object]) -> None:
        try:
            with waiting_at_most(posting.TOKEN_LASTS.total_seconds()):
                work()
        except Exception:
            logger.exception("An interaction from Discord could not be carried out")
        finally:
            connection.close()


# A slow count must not hold up the sign-ups behind it.
changes, slow_reads = Backlog(), Backlog()
# These wait for a tick to store them, so that an interaction that only reads never waits for the database.
_heard_at: list[datetime] = []


def answer(sent: Sent, seconds_queued: float = 0) -> dict[str, Any]:
    if sent.type == Type.PING:
        return {"type": Response.PONG}
    guild = Guild.objects.filter(guild_id=sent.guild_id).first() if sent.guild_id else None
    asker = Asker(guild, sent.channel_id, sent.member) if guild and sent.channel_id and sent.member else None
    if sent.type == Type.AUTOCOMPLETE:
        return {"type": Response.SUGGESTIONS, "data": {"choices": _suggestions(sent, asker)}}
    if asker is None:
        return _at_once(Message("This bot works only in its own community's server.").as_json())

    _heard_at[:] = [timezone.now()]
    command = commands.COMMANDS.get(sent.data.name)
    if command and command.only_reads:
        flags = NO_PREVIEWS if command.is_public else NO_PREVIEWS | ONLY_FOR_THE_CALLER
        if sent.data.name == "top" and is_top_slow(**commands.options_for(command, sent)):
            slow_reads.add(partial(_read_slowly, sent, asker))
            return {"type": Response.LATER, "data": {"flags": flags & ONLY_FOR_THE_CALLER}}
        with read_snapshot():
            return _at_once(_said(sent, asker), flags)

    patience = PATIENCE_SECONDS - seconds_queued
    if changes.is_empty and patience > 0:
        try:
            with waiting_at_most(patience):
                return _at_once(_act_once(sent, asker))
        except OperationalError:
            pass
    # What the first try has read may be out of date by the second.
    afresh = Asker(asker.guild, asker.channel_id, asker.member)
    changes.add(partial(_act_once, sent, afresh, was_put_off=True))
    return {"type": Response.LATER, "data": {"flags": ONLY_FOR_THE_CALLER}}


def note_last_interaction() -> None:
    if _heard_at:
        DiscordApp.objects.update(last_interaction_at=_heard_at.pop())


def forget_old_interactions() -> None:
    Interaction.objects.exclude(at__range=the_last(posting.TOKEN_LASTS)).delete()


def _act_once(sent: Sent, asker: Asker, *, was_put_off: bool = False) -> dict[str, Any]:
    with ratings_lock():
        done = Interaction.objects.filter(interaction_id=sent.id).first()
        done = done or Interaction.objects.create(interaction_id=sent.id, answer=_said(sent, asker))
        if was_put_off:
            _answer_later(done, sent)
    tick_soon()
    return done.answer or Message("Done.").as_json()


def _read_slowly(sent: Sent, asker: Asker) -> None:
    with read_snapshot():
        said = _said(sent, asker)
    with transaction.atomic():
        _answer_later(
            Interaction.objects.get_or_create(interaction_id=sent.id, defaults={"answer": said})[0], sent
        )
    tick_soon()


def _answer_later(done: Interaction, sent: Sent) -> None:
    done.token = sent.token
    done.save()
    posting.announce_answer(done)


def _said(sent: Sent, asker: Asker) -> dict[str, Any]:
    """A refusal takes back whatever the command had changed."""
    try:
        with transaction.atomic():
            return commands.carry_out(sent, asker).as_json()
    except Refusal as refusal:
        return Message(escaped(str(refusal))).as_json()


def _suggestions(sent: Sent, asker: Asker | None) -> list[dict[str, str]]:
    try:
        return commands.suggestions(sent, asker) if asker else []
    except Refusal:
        return []


def _at_once(said: dict[str, Any], flags: int = NO_PREVIEWS | ONLY_FOR_THE_CALLER) -> dict[str, Any]:
    return {"type": Response.MESSAGE, "data": said | {"flags": flags}}
