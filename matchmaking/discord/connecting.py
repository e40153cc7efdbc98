"""Connects the site to a Discord app, and says whether the connection works."""

from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.core import checks
from django.db import transaction
from django.urls import reverse

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Refusal
from elefrac_admin.names import storable
from matchmaking.discord import rest
from matchmaking.discord.commands import definitions
from matchmaking.discord.posting import SERVICE, channel
from matchmaking.models import DiscordApp, Guild, Queue
from matchmaking.outbox.calling import Unreachable, Unsendable
from matchmaking.outbox.delivering import failures_of

VIEW_CHANNEL, SEND_MESSAGES = 1 << 10, 1 << 11
TEXT_CHANNEL = 0
NOT_INVITED = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
# Discord tries the site's address before it answers.
PATIENCE_SECONDS = 20
NO_TOKEN = "ELEFRAC_DISCORD_TOKEN is not set. Put the bot's token in it, and restart the site."
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Trouble(NamedTuple):
    text: str
    has_stopped: bool = True


class Refused(Refusal):
    """Discord has refused a request."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(f"{cause[0].upper()}{cause[1:]}.")
        self.status = status


def connect(actor: Actor, site_url: str, guild_ids: Sequence[str]) -> DiscordApp:
    """Connecting again is harmless, and adds any guild that is new."""
    site_url = _valid_address(site_url)
    if not settings.DISCORD_TOKEN:
        raise Refusal(NO_TOKEN)
    if not guild_ids or not all(map(rest.is_id, guild_ids)):
        raise Refusal("A Discord server's id is a number. Right-click the server, and copy its id.")
    found = _asked("GET", "/applications/@me", site_url=site_url)
    if not (isinstance(found, dict) and found.get("id") and found.get("verify_key")):
        raise Refusal("That is not Discord's answer. Check ELEFRAC_DISCORD_API.")

    # This is committed first, because the site has to check a signature before Discord takes its address.
    with transaction.atomic():
        app = DiscordApp.objects.first() or DiscordApp()
        app.application_id, app.verify_key, app.site_url = found["id"], found["verify_key"], site_url
        app.is_registered = False
        app.save()
        for guild_id in guild_ids:
            Guild.objects.get_or_create(guild_id=guild_id)
        audit(actor, "Connected Discord", detail=", ".join(guild_ids))

    address = site_url + reverse("discord:interactions")
    try:
        _asked("PATCH", "/applications/@me", {"interactions_endpoint_url": address}, site_url=site_url)
    except Refused as refused:
        if refused.status != HTTPStatus.BAD_REQUEST:
            raise
        raise Refusal(
            f"Discord got no good answer from {address}. Check that the site is running there, on HTTPS "
            "and with ELEFRAC_DISCORD_TOKEN set, and that this machine's clock is right."
        ) from None
    _asked("PUT", f"/applications/{app.application_id}/commands", definitions(), site_url=site_url)
    app.is_registered = True
    app.save(update_fields=["is_registered"])
    look_again(app)
    return app


def invitation(app: DiscordApp, guild: Guild) -> str:
    query = {
        "client_id": app.application_id,
        "scope": "bot applications.commands",
        "permissions": VIEW_CHANNEL | SEND_MESSAGES,
        "guild_id": guild.guild_id,
    }
    return f"https://discord.com/oauth2/authorize?{urlencode(query)}"


def look_again(app: DiscordApp) -> None:
    """Reads each guild's channels and roles for the menus, and tries any destination that has stopped."""
    failures_of(SERVICE).delete()
    for guild in Guild.objects.all():
        try:
            channels = _asked("GET", f"/guilds/{guild.guild_id}/channels", site_url=app.site_url)
            roles = _asked("GET", f"/guilds/{guild.guild_id}/roles", site_url=app.site_url)
        except Refused as refused:
            if refused.status not in NOT_INVITED:
                raise
            channels, roles = [], []
        guild.channels = {one["id"]: storable(one["name"]) for one in channels if one["type"] == TEXT_CHANNEL}
        # The role that has the guild's own id is @everyone.
        guild.roles = {one["id"]: storable(one["name"]) for one in roles if one["id"] != guild.guild_id}
        guild.save(update_fields=["channels", "roles"])


@transaction.atomic
def set_trustee_role(actor: Actor, guild: Guild, role: str) -> None:
    if role and not rest.is_id(role):
        raise Refusal("A role's id is a number.")
    if Guild.objects.filter(pk=guild.pk).exclude(trustee_role=role).update(trustee_role=role):
        audit(actor, "Set Discord's trustee role", detail=f"{role or 'None'}, in {guild}")


@transaction.atomic
def stop_serving(actor: Actor, guild: Guild) -> None:
    """Without a guild, the site is as if it had never been connected."""
    audit(actor, "Stopped serving a Discord server", detail=guild.guild_id)
    Queue.objects.filter(channel_id__in=list(guild.channels)).update(channel_id="")
    guild.delete()
    if not Guild.objects.exists():
        DiscordApp.objects.all().delete()
        failures_of(SERVICE).delete()


def troubles() -> list[Trouble]:
    app = DiscordApp.objects.first()
    if app is None:
        return []
    if not settings.DISCORD_TOKEN:
        return [Trouble(f"Discord is connected, but {NO_TOKEN}")]
    found = (
        [] if app.is_registered else [Trouble("Discord has not taken the site's address and commands yet.")]
    )
    queues = {channel(queue.channel_id): queue for queue in Queue.objects.exclude(channel_id="")}
    for failure in failures_of(SERVICE).exclude(cause=""):
        if queue := queues.get(failure.destination):
            where = f"The channel {queue.channel_id}, of the queue {queue},"
            found.append(Trouble(f"{where} takes no messages: {failure.cause}.", failure.is_final))
        elif failure.destination == SERVICE:
            found.append(Trouble(f"No message reaches Discord: {failure.cause}.", failure.is_final))
    return found


def check_discord() -> list[checks.CheckMessage]:
    """Asks Discord too, since someone may have changed the app or its token there."""
    app, found = DiscordApp.objects.first(), [trouble.text for trouble in troubles()]
    if app and settings.DISCORD_TOKEN:
        try:
            there = _asked("GET", "/applications/@me", site_url=app.site_url)
            address = app.site_url + reverse("discord:interactions")
            if (there.get("verify_key"), there.get("interactions_endpoint_url")) != (app.verify_key, address):
                found.append(f"The Discord app of this token does not send its commands to {address}.")
        except Refusal as refusal:
            found.append(str(refusal))
    hint = "Mend that, and then press Check again, or connect again, on the Discord page."
    return [checks.Error(text, hint=hint, id="matchmaking.E002") for text in found]


def _asked(method: str, path: str, body: Any = None, *, site_url: str) -> Any:
    try:
        answer = rest.ask(method, path, body, site_url=site_url, timeout=PATIENCE_SECONDS)
    except Unreachable as error:
        raise Refusal(f"Discord could not be reached ({error}).") from None
    except Unsendable:
        raise Refusal(
            "ELEFRAC_DISCORD_TOKEN or ELEFRAC_DISCORD_API holds something that cannot be sent."
        ) from None
    if not answer.is_ok:
        raise Refused(answer.status, rest.cause_of(answer))
    return answer.body


def _valid_address(typed: str) -> str:
    text = typed.strip().rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(text if "://" in text else f"https://{text}")
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
        is_bare = not (parts.path or parts.query or parts.fragment or parts.username)
        if is_safe and is_bare and parts.hostname and text.isascii() and " " not in text and len(text) < 190:
            return f"{parts.scheme}://{parts.netloc}"
    raise Refusal("Give the site's own address on HTTPS, such as https://ratings.example.org.")
