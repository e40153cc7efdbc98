"""Fills an empty database with a simulated community."""

import calendar
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.reporting import unobserved
from elefrac_admin.models import Site
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.services import change_role, create_account, set_password
from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import SimulatedMatch, Simulation
from matchmaking.core.simulation.offenders import plant_offenders
from matchmaking.demo.backend import add_backend
from matchmaking.demo.cases import add_disputes
from matchmaking.demo.events import add_events
from matchmaking.demo.inbox import misdeliver
from matchmaking.demo.kills import add_kills
from matchmaking.demo.queues import add_queues
from matchmaking.demo.waves import add_waves
from matchmaking.health.analysis import analyse
from matchmaking.lobbies.forming import why_not_balanced
from matchmaking.lobbies.storage import NewLobby, store_lobbies, store_parties
from matchmaking.models import ApiKey, Lobby, Party, ReceivedResult
from matchmaking.servers.api_keys import create_key
from ratings.core.days import start_of
from ratings.core.records import TEAM_MODES
from ratings.core.reports import PlayerReport
from ratings.ledger.changes import mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.matches.storing import put_matches
from ratings.models import Generation, Player
from ratings.players.identities import known_keys
from ratings.players.news import PlayerNews

PLAYERS, MATCHES, DAYS, SEED = 140, 1100, 210, 7
ACCOUNTS = {"admin": Role.ADMIN, "moderator": Role.MODERATOR, "staff": Role.STAFF}


def ensure_community(players: int = PLAYERS, matches: int = MATCHES) -> None:
    """Does nothing to a database that has players."""
    first_day = timezone.now().date() - timedelta(days=DAYS)
    with ratings_lock():
        if not Player.objects.exists():
            community = make_community(players, SEED)
            plant_offenders(community, SEED)
            reports = [
                PlayerReport(p.player_id, p.name, p.mage_rank, p.class_mastery, start_of(first_day))
                for p in community
            ]
            touched = PlayerNews(reports).store()
            keys = known_keys(player.player_id for player in community)
            for player in community:
                player.key = keys[player.player_id]

            # With the real weekday, each day of the week would give the demo other matches.
            simulation = Simulation(community, first_day, DAYS, SEED, first_weekday=calendar.TUESDAY)
            played = list(simulation.run(matches))
            server, _ = create_key(Actor.on_command_line(), "Simulated server")
            _store_lobbies(played, server)
            Site.objects.update_or_create(defaults={"checklist_is_dismissed": True})

            # The last few team matches go wrong, so that no later lobby was balanced on their results.
            troubled = [match.report for match in played if match.report.mode in TEAM_MODES][-4:]
            delivered = [match.report for match in played if match.report not in troubled]
            put_matches(delivered, touched)
            ReceivedResult.objects.bulk_create(
                ReceivedResult.of(
                    r, server=server, received_at=r.played_at, status="accepted", filed_under=r.match_id
                )
                for r in delivered
            )
            add_kills(delivered, SEED)
            mark_stale(touched)
            rate_waiting_changes()
            misdeliver(server, delivered, troubled)
            rate_waiting_changes()
            add_disputes()
            add_events(community, first_day, DAYS, SEED)
            add_backend(community, SEED)
            add_waves(server, community, SEED)
            add_queues(community, SEED)
            rate_waiting_changes()
            analyse(unobserved)
    rate_waiting_changes()


def reset_accounts() -> dict[str, str]:
    """Makes sure of an account for each role, and returns their new passwords by name."""
    actor, passwords = Actor.on_command_line(), {name: secrets.token_hex(8) for name in ACCOUNTS}
    for name, role in ACCOUNTS.items():
        if user := User.objects.filter(username=name).first():
            set_password(actor, user, passwords[name])
            if user.role != role:
                change_role(actor, user, role)
        else:
            create_account(actor, name, passwords[name], role)
    return passwords


def _store_lobbies(played: Sequence[SimulatedMatch], server: ApiKey) -> None:
    lobbies, late_parties = [], []
    for formed_at, parties, decision, late_joiner, report in played:
        lobby = Lobby(external_id=report.match_id, mode=report.mode, formed_at=formed_at, server=server)
        lobby.unbalanced_because = why_not_balanced(report.mode, len(parties))
        lobbies.append(NewLobby(lobby, [[player.key for player in party] for party in parties], decision))
        if late_joiner:
            player, team = late_joiner
            late = Party(lobby=lobby, position=len(parties) + 1, team=team, joined_late=True)
            late_parties.append((late, [player.key]))
    store_lobbies(lobbies, Generation.live().rule_set)
    store_parties(late_parties)
