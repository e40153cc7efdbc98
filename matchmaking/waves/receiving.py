"""Turns a server's queue into stored lobbies. Asking again always gets the same answer.

A large wave takes seconds to form, so that is done from a snapshot, and the lock is held only for storing.
"""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, Q
from django.utils import timezone
from more_itertools import chunked

from elefrac_admin.db.bulk import let_others_write
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Conflict
from matchmaking.core.queue_wave import PUBLISHED_WAVES, Entrant, FormedLobby, FormedWave, Ticket, form_wave
from matchmaking.core.queue_wave.forming import match_id_of
from matchmaking.core.queue_wave.tickets import known_levels
from matchmaking.lobbies.aiming import aim_for
from matchmaking.lobbies.storage import NewLobby, store_lobbies
from matchmaking.models import ApiKey, Lobby, Wave, WaveLobby
from matchmaking.models.waves import TicketRecord
from ratings.core.numbers import mean
from ratings.core.records import SIDES
from ratings.ledger.facts import PERSON
from ratings.ledger.generations import ratings_lock
from ratings.ledger.standings import standings_at
from ratings.models import Generation, Levels, Match
from ratings.players.identities import known_keys, people_of, present_match_id
from ratings.players.reports import open_accounts

ACCOUNTS_AT_ONCE = 2000
NO_ACCOUNT = 0


class SentTicket(NamedTuple):
    party: Sequence[str]
    accepted: bool = True


def receive_wave(
    server: ApiKey | None,
    wave_id: str,
    mode: str,
    side_size: int,
    sent: Sequence[SentTicket],
    formed_at: datetime | None = None,
) -> Wave:
    """The wave's `tickets` are in the order of those sent."""
    player_ids = [player_id for ticket in sent for player_id in ticket.party]
    wave_id = present_match_id(wave_id)
    wave = Wave(external_id=wave_id, mode=mode, side_size=side_size, server=server)
    wave.formed_at = formed_at or timezone.now()
    if earlier := Wave.objects.filter(external_id=wave_id).first():
        return _as_retry(earlier, wave, _as_asked(sent, known_keys(player_ids)))

    # A refusal must take back the new accounts, so a wave that risks one is a single transaction.
    possible = [match_id_of(wave_id, n + 1) for n in range(len(player_ids) // (2 * side_size))]
    with ratings_lock() if _first_taken(possible) else nullcontext():
        asked = _as_asked(sent, _open_accounts_gradually(player_ids))
        with read_snapshot():
            live = Generation.live()
            queue = _rated_queue(wave, asked, live)
            aim = aim_for(live.rule_set, mode, wave.formed_at)
        formed = form_wave(wave_id, queue, side_size, live.rules, PUBLISHED_WAVES, aim)
        _describe(wave, asked, formed)
        lobbies, summaries = [], []
        for lobby in formed.lobbies:
            row = Lobby(external_id=lobby.match_id, mode=mode, formed_at=wave.formed_at, server=server)
            parties = [[entrant.player for entrant in ticket.entrants] for ticket in lobby.tickets]
            lobbies.append(NewLobby(row, parties, lobby.decision))
            summaries.append(_summary(wave, row, lobby))

        with ratings_lock():
            if earlier := Wave.objects.filter(external_id=wave_id).first():
                return _as_retry(earlier, wave, asked)
            if taken := _first_taken([lobby.match_id for lobby in formed.lobbies]):
                raise Conflict(f"wave_id: its lobby would be {taken}, and another game has that id.")
            wave.save()
            store_lobbies(lobbies, live.rule_set)
            WaveLobby.objects.bulk_create(summaries)
    return wave


def _as_asked(sent: Sequence[SentTicket], accounts: Mapping[str, int]) -> list[TicketRecord]:
    """Records accounts, not people, so that a merge between two tries does not make a different queue."""
    return [TicketRecord(sorted(accounts.get(id_, NO_ACCOUNT) for id_ in t.party), t.accepted) for t in sent]


def _as_retry(earlier: Wave, wave: Wave, asked: list[TicketRecord]) -> Wave:
    stored = [TicketRecord(ticket.accounts, ticket.accepted) for ticket in earlier.tickets]
    if (earlier.mode, earlier.side_size, stored) != (wave.mode, wave.side_size, asked):
        raise Conflict("wave_id: a different queue already has this id.")
    return earlier


def _open_accounts_gradually(player_ids: Sequence[str]) -> dict[str, int]:
    accounts = known_keys(player_ids)
    for batch in chunked(sorted(set(player_ids) - accounts.keys()), ACCOUNTS_AT_ONCE):
        with ratings_lock():
            accounts |= open_accounts(batch)
        let_others_write()
    return accounts


def _rated_queue(wave: Wave, asked: Sequence[TicketRecord], live: Generation) -> list[Ticket]:
    people = people_of([account for ticket in asked for account in ticket.accounts])
    standings = standings_at(live, set(people.values()), wave.formed_at, wave.mode)

    # Levels only rise, so a person's is the highest Mage Rank reported for any of their accounts.
    reports = Levels.objects.filter(Q(player__among=standings) | Q(player__merged_into__among=standings))
    levels = dict(reports.values_list(PERSON).annotate(Max("mage_rank")))

    entrants = {
        person: Entrant(person, now.rating, now.rd, levels.get(person), live.model.draw_excess(now))
        for person, now in standings.items()
    }
    return [
        Ticket(position, tuple(entrants[people[account]] for account in ticket.accounts), ticket.accepted)
        for position, ticket in enumerate(asked)
    ]


def _first_taken(match_ids: Sequence[str]) -> Lobby | Match | None:
    lobby = Lobby.objects.filter(external_id__among=match_ids).first()
    return lobby or Match.objects.filter(external_id__among=match_ids).first()


def _describe(wave: Wave, asked: Sequence[TicketRecord], formed: FormedWave) -> None:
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
