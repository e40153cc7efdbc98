from functools import cached_property
from typing import NamedTuple

from django.db import models
from django.urls import reverse

from elefrac_admin.db.fields import ExternalIdField
from matchmaking.core.queue_wave import Wait, WaveRules
from matchmaking.models.lobbies import Lobby
from matchmaking.models.servers import ApiKey
from ratings.models import HasMode


class TicketRecord(NamedTuple):
    """What became of a ticket: a side in a lobby, or a reason to wait."""

    accounts: list[int]
    accepted: bool
    lobby: int | None = None
    team: int | None = None
    wait: str = ""

    @property
    def reason(self) -> str:
        return Wait(self.wait).reason


class Wave(HasMode):
    """One firing of a server's timer. It names players by key, and is never rewritten."""

    external_id = ExternalIdField(unique=True)
    side_size = models.PositiveSmallIntegerField()
    formed_at = models.DateTimeField(db_index=True)
    server = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+")
    constants = models.JSONField()
    # Each ticket's `TicketRecord` as a row, in queue order.
    queue = models.JSONField()
    # For the list, which would otherwise read every queue.
    players = models.PositiveIntegerField()
    lobby_count = models.PositiveIntegerField()
    waited = models.PositiveIntegerField()
    mean_gap = models.FloatField(null=True)

    def __str__(self) -> str:
        return self.external_id

    def get_absolute_url(self) -> str:
        return reverse("waves:wave", args=[self.pk])

    @property
    def rules(self) -> WaveRules:
        return WaveRules(**self.constants)

    @cached_property
    def tickets(self) -> list[TicketRecord]:
        return [TicketRecord(*row) for row in self.queue]


class WaveLobby(models.Model):
    """A lobby's place in its wave, with the figures that the wave's page sorts and adds up."""

    wave = models.ForeignKey(Wave, models.PROTECT, related_name="lobbies")
    lobby = models.OneToOneField(Lobby, models.PROTECT, related_name="in_wave")
    number = models.PositiveIntegerField()
    band = models.PositiveSmallIntegerField()
    # Players who were left over in a lower band.
    moved_up = models.PositiveSmallIntegerField()
    lowest_level = models.PositiveBigIntegerField(null=True)
    highest_level = models.PositiveBigIntegerField(null=True)
    shapes = models.CharField(max_length=100)
    mirrored = models.BooleanField()
    mean_rating = models.FloatField()
    gap = models.FloatField()

    def __str__(self) -> str:
        return f"Lobby {self.number}"
