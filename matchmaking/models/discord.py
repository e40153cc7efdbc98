from django.db import models
from django.utils import timezone


class DiscordApp(models.Model):
    """One row, once an admin has connected Discord. The bot's token is never stored."""

    application_id = models.CharField(max_length=20)
    # The public key that checks Discord's signatures, in hexadecimal.
    verify_key = models.CharField(max_length=64)
    site_url = models.CharField(max_length=200)
    connected_at = models.DateTimeField(default=timezone.now)
    # Discord has taken the site's address and its commands.
    is_registered = models.BooleanField(default=False)
    last_interaction_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return "The Discord app"


class Guild(models.Model):
    """A Discord server that the site serves."""

    guild_id = models.CharField(max_length=20, unique=True)
    # Whoever has this role is a trustee.
    trustee_role = models.CharField(max_length=20, blank=True)
    # For menus, these give each one's name by its id, as Discord last listed them.
    channels = models.JSONField(default=dict)
    roles = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Discord server {self.guild_id}"

    @classmethod
    def name_of_channel(cls, channel_id: str) -> str:
        """A channel that Discord has not listed goes by its id."""
        listed = cls.objects.values_list("channels", flat=True) if channel_id else []
        return next((names[channel_id] for names in listed if channel_id in names), channel_id)


class Interaction(models.Model):
    """A command or a press that has been carried out, so that a second delivery does nothing.

    It is deleted once Discord can neither send it again nor take an answer to it.
    """

    interaction_id = models.CharField(max_length=20, unique=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    # What its caller was told. An erasure empties it.
    answer = models.JSONField(default=dict)
    # Only an answer that was put off needs this.
    token = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Interaction {self.interaction_id}"
