"""Who has sent an interaction, and from where."""

from dataclasses import dataclass
from functools import cached_property

from elefrac_admin.errors import Conflict, NotFound
from elefrac_admin.names import folded_name
from matchmaking.discord.interactions import Member
from matchmaking.models import Guild, Queue
from matchmaking.queues.accounts import account_in_use
from matchmaking.queues.trustees import Caller
from ratings.models import Player
from ratings.players.finding import by_discord_id, find_or_add_player


@dataclass
class Asker:
    guild: Guild
    channel_id: str
    member: Member

    @cached_property
    def known_player(self) -> Player | None:
        return player_with(self.member.user.id)

    @cached_property
    def player(self) -> Player:
        """A newcomer gets an account under their display name. A refusal takes that back."""
        name = None if self.known_player else self.member.display_name
        return account_in_use(find_or_add_player(None, self.member.user.id, name))

    @property
    def caller(self) -> Caller:
        return Caller(player=self.player, is_vouched_for=self.guild.trustee_role in self.member.roles)

    def queues(self, name: str = "", *, closed_too: bool = False) -> list[Queue]:
        """Gives the channel's queues, or the one of them that has this name."""
        in_channel = Queue.objects.filter(channel_id=self.channel_id).order_by("name")
        here = [queue for queue in in_channel if closed_too or not queue.is_closed]
        if not here:
            raise NotFound("This channel has no queue.")
        named = [queue for queue in here if queue.name == name]
        named = named or [queue for queue in here if folded_name(queue.name) == folded_name(name)]
        if name and not named:
            raise NotFound(f"This channel has no such queue. It has {', '.join(map(str, here))}.")
        return named[:1] or here


def player_with(discord_id: str) -> Player | None:
    """Someone who has been erased is a newcomer again."""
    try:
        player = by_discord_id(discord_id)
    except Conflict:
        raise Conflict("Several players have this Discord account. Ask a moderator to merge them.") from None
    return account_in_use(player) if player and not player.tombstone else None
