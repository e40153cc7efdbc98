from django.db import models
from django.utils import timezone


class Power(models.TextChoices):
    """What a key may do."""

    RESULTS = "results"
    TEAMS = "teams"
    PLAYERS = "players"
    RATINGS = "ratings"


def usual_powers() -> list[str]:
    return [Power.RESULTS.value, Power.TEAMS.value, Power.PLAYERS.value]


class ApiKey(models.Model):
    """A game server's key. Only its hash is kept. While one replaces another, two share a name."""

    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    last_characters = models.CharField(max_length=4)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    # When the key has its whole allowance of calls again, in Unix seconds.
    rested_at = models.FloatField(default=0)
    powers = models.JSONField(default=usual_powers, db_default=usual_powers())
    # The last UTC day on which it read the ratings, since that is audited once a day.
    read_ratings_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name


class AnsweredCall(models.Model):
    """A call that came with a `request_id`, and the answer that any repeat of it gets."""

    digest = models.CharField(max_length=64, unique=True)
    answer = models.JSONField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Answered call {self.pk}"


class RatingsCursor(models.Model):
    """How far a backend's copy of the ratings has got: see `matchmaking.backend.feed`."""

    token = models.CharField(max_length=32, unique=True)
    basis = models.CharField(max_length=64)
    # The key of the last `PlayerRating` that was sent, by value.
    position = models.BigIntegerField(db_index=True)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Cursor {self.pk}"


class Announcement(models.Model):
    """Something that has been put in a message for the webhook, and need not be told again."""

    event = models.CharField(max_length=200, unique=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.event
