"""Turns a server's queue into stored lobbies. Asking again always gets the same answer."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max
from django.db.models.functions import Coalesce
from django.utils import timezone

from elefrac_admin.db.bulk import in_batches
from elefrac_admin.errors import Conflict
from matchmaking.core.queue_wave import PUBLISHED_WAVES, Entrant, FormedLobby, FormedWave, Ticket, form_wave
from matchmaking.core.queue_wave.tickets import known_levels
from matchmaking.models import ApiKey, Lobby, Wave, WaveLobby
from matchmaking.models.waves import TicketRecord
from matchmaking.services.lobbies import NewLobby, store_lobbies
from ratings.core.numbers import mean
from ratings.core.rating_models import draw_excess
from ratings.core.records import SIDES, Mode
from ratings.models import Generation, Levels, Match
from ratings.services.generations import ratings_lock
from ratings.services.identities import people_of, with_aliases
from ratings.services.player_reports import open_accounts
from ratings.services.standings import standings_at


class SentTicket(NamedTuple):
    party: Sequence[str]
    accepted: bool = True


def receive_wave(
    server: ApiKey | None,
    wave_id: str,
    mode: Mode,
    side_size: int,
    sent: Sequence[SentTicket],
    formed_at: datetime | None = None,
) -> Wave:
    """Its `tickets` are in the order of those sent."""
    with ratings_lock():
        # Accounts, not people, so that a merge between two tries does not make it a different queue.
        accounts = open_accounts([player_id for ticket in sent for player_id in ticket.party])
        asked = [TicketRecord(sorted(accounts[id_] for id_ in t.party), t.accepted) for t in sent]
        if wave := Wave.objects.filter(external_id=wave_id).first():
            stored = [TicketRecord(ticket.accounts, ticket.accepted) for ticket in wave.tickets]
            if (wave.mode, wave.side_size, stored) != (mode, side_size, asked):
                raise Conflict("wave_id: a different queue already has this id.")
            return wave

        formed_at, live = formed_at or timezone.now(), Generation.live()
        wave = Wave(external_id=wave_id, mode=mode, side_size=side_size, formed_at=formed_at, server=server)
        formed = form_wave(wave_id, _rated_queue(wave, asked, live), side_size, live.rules, PUBLISHED_WAVES)
        _require_new([lobby.match_id for lobby in formed.lobbies])
        _store_wave(wave, asked, formed)
        _store_lobbies(wave, formed.lobbies, live)
    return wave


def _rated_queue(wave: Wave, asked: Sequence[TicketRecord], live: Generation) -> list[Ticket]:
    people = people_of([account for ticket in asked for account in ticket.accounts])
    standings = standings_at(live, set(people.values()), wave.formed_at, wave.mode)
    levels = _levels(list(standings))
    entrants = {
        person: Entrant(person, now.rating, now.rd, levels.get(person), draw_excess(now, live.rules))
        for person, now in standings.items()
    }
    return [
        Ticket(position, tuple(entrants[people[account]] for account in ticket.accounts), ticket.accepted)
        for position, ticket in enumerate(asked)
    ]


def _levels(people: Sequence[int]) -> Mapping[int, int | None]:
    """Levels only rise, so it is the highest Mage Rank reported for any of a person's accounts."""
    levels: dict[int, int | None] = {}
    for batch in in_batches(people):
        reports = Levels.objects.filter(with_aliases(batch, "player"))
        by_person = reports.values(person=Coalesce("player__merged_into", "player"))
        levels |= by_person.annotate(level=Max("mage_rank")).values_list("person", "level")
    return levels


def _require_new(match_ids: Sequence[str]) -> None:
    for model in (Lobby, Match):
        if taken := model.objects.filter(external_id__among=match_ids).first():
            raise Conflict(f"wave_id: its lobby would be {taken}, and another game has that id.")


def _store_wave(wave: Wave, asked: Sequence[TicketRecord], formed: FormedWave) -> None:
    records = list(asked)
    for lobby in formed.lobbies:
        for team in SIDES:
            for ticket in lobby.side(team):
                records[ticket.position] = asked[ticket.position]._replace(lobby=lobby.number, team=team)
    for ticket, wait in formed.waiting:
        records[ticket.position] = asked[ticket.position]._replace(wait=wait.value)

    wave.constants, wave.queue = PUBLISHED_WAVES._asdict(), records
    wave.players = sum(len(ticket.accounts) for ticket in asked)
    wave.waited = sum(ticket.size for ticket, _ in formed.waiting)
    wave.lobby_count = len(formed.lobbies)
    wave.mean_gap = mean([lobby.decision.chosen.gap for lobby in formed.lobbies]) if formed.lobbies else None
    wave.save()


def _store_lobbies(wave: Wave, formed: Sequence[FormedLobby], live: Generation) -> None:
    new = [
        NewLobby(
            Lobby(external_id=lobby.match_id, mode=wave.mode, formed_at=wave.formed_at, server=wave.server),
            [[entrant.player for entrant in ticket.entrants] for ticket in lobby.tickets],
            lobby.decision,
        )
        for lobby in formed
    ]
    store_lobbies(new, live.rule_set)
    WaveLobby.objects.bulk_create(
        _summary(wave, stored.lobby, lobby) for stored, lobby in zip(new, formed, strict=True)
    )


def _summary(wave: Wave, stored: Lobby, lobby: FormedLobby) -> WaveLobby:
    levels, chosen, rules = known_levels(lobby.tickets), lobby.decision.chosen, wave.rules
    shapes = sorted(map(lobby.shape, SIDES), reverse=True)
    return WaveLobby(
        wave=wave,
        lobby=stored,
        number=lobby.number,
        band=lobby.band,
        moved_up=sum(ticket.size for ticket in lobby.tickets if rules.band(ticket.level) < lobby.band),
        lowest_level=min(levels, default=None),
        highest_level=max(levels, default=None),
        shapes=" v ".join("solos" if max(shape) == 1 else "+".join(map(str, shape)) for shape in shapes),
        mirrored=lobby.mirrored,
        mean_rating=mean([chosen.mean_1, chosen.mean_2]),
        gap=chosen.gap,
    )
