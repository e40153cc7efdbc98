"""A site on which one player's name has got into every kind of label."""

from datetime import timedelta
from uuid import UUID

from django.apps import apps
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.reporting import unobserved
from elefrac_admin.models import Site
from elefrac_admin.staff.models import User
from matchmaking.alerts.warnings import current_alerts
from matchmaking.health.analysis import analyse
from matchmaking.models import Announcement, ApiKey
from ratings.models import Correction, Event, KillSkill, PlayerRating, RuleSet, Season
from ratings.modes.editing import add_mode
from tests.support import events
from tests.support.corrections import correct, decide, propose
from tests.support.game_server import GameServer, result_body
from tests.support.history import command, import_matches, import_players, with_file

MATCHES = """\
match_id,played_at,mode,player_id,player_name,team,result,is_bot,class,map
filed,2026-03-01T19:00:00Z,dominion,zq-7731,,1,win,,Quillon build,Quillon Park
filed,2026-03-01T19:00:00Z,dominion,b,,2,loss,,,Quillon Park
filed,2026-03-01T19:00:00Z,dominion,quillon_bot,Little Quillon,2,loss,yes,,Quillon Park
"""
KILLS = """\
match_id,killed_at,killer_id,victim_id,weapon
filed,2026-03-01T18:58:00Z,zq-7731,b,Quillon's Axe
filed,2026-03-01T18:59:00Z,quillon_bot,zq-7731,
"""
EVENTS = (
    events.CUP.replace("Cup", "Quillon Open").replace("Fire", "House Quillon").replace(",a,", ",zq-7731,")
)


def labelled_result(match_id="live", minute=30, **fields):
    body = result_body(match_id, "zq-7731", "b", minute) | {"map": " QUILLON PARK "}
    body["players"][0] |= {"class": "^1Q^2uillon build", "party_id": "quillon-party"}
    bot = {"player_id": "quillon_bot", "player_name": "Little Quillon", "is_bot": True}
    body["players"].append(bot | {"team": 2, "result": "loss"})
    body["kills"] = [
        {"killed_at": body["played_at"], "killer_id": killer, "victim_id": "b", "weapon": "quillon's  axe"}
        for killer in ("zq-7731", "quillon_bot")
    ]
    return body | {"chat": ["Nice one, on Quillon Park"]} | fields


def import_kills():
    return with_file("import_kills", KILLS)[1]


def plant_labels(admin):
    """Returns the game server."""
    server = GameServer(command("create_api_key", "Quillon's box")[0].strip())
    import_players("player_id,player_name\nzq-7731,Quillon\n")
    import_matches(MATCHES)
    import_kills()
    server.call("results", labelled_result())
    server.call("results", labelled_result("flawed", 35, mode="Quillon's idea"))
    others = result_body("others", "b", "c", 40) | {"map": "Quillon Yard"}
    others["players"][0]["party_id"] = "friends of Quillon"
    server.call("results", others)
    correct(admin, "edit", "others", map="Quillon Bay")

    add_mode(Actor.on_command_line(), "The long game of Quillon", is_balanced=False)
    server.lobby("modal", "b", "c", minute=41, mode="The long game of Quillon")
    server.result("modal", "b", "c", 50, mode="The long game of Quillon")
    server.call(
        "pickups/add", {"queue": "quillon-fans", "player_id": "b", "mode": "The long game of Quillon"}
    )

    events.import_events(EVENTS)
    events.edit(admin, Event.objects.get(), "Ice,1,0,4", "Ice,2,0,3")
    events.act(admin, "lock")
    Season.objects.update(name="Quillon memorial")
    RuleSet.objects.create(name="Quillon's rules")
    Site.objects.create(name="Quillon's league", stat_words={"exiles": "Quillon points"})
    User.objects.create(username="quillon")
    ApiKey.objects.update(last_used_at=timezone.now() - timedelta(days=30))
    Announcement.objects.bulk_create(Announcement(event=alert.event) for alert in current_alerts())
    command("recalculate")
    analyse(unobserved)
    return server


def mentions_of(admin, player_id, **fields):
    """Proposes an erasure, and returns what its page asks about, by the text that is shown."""
    shown = admin.get(propose(admin, "erase", player_id, **fields).url).context["mentions"]
    return [(mention.before + mention.word + mention.after, mention) for mention in shown]


def erase(admin, player_id, sparing=(), **fields):
    """Ticks every mention but those whose text is among `sparing`."""
    shown = mentions_of(admin, player_id, **fields)
    erasure = Correction.objects.latest("pk")
    ticked = [mention.key for text, mention in shown if text not in sparing]
    decide(admin, erasure, "apply", mention=[mention.key for _, mention in shown], erase=ticked)
    erasure.refresh_from_db()
    assert erasure.state == "applied"
    return erasure


def columns_holding(*words):
    return sorted(
        {
            f"{model._meta.label}.{field}"
            for model in apps.get_models()
            for row in model._base_manager.values()
            for field, value in row.items()
            if not isinstance(value, UUID)  # A random one can hold an id such as f-1.
            and any(word.lower() in str(value).lower() for word in words)
        }
    )


def figures():
    """Every rating, kill skill and event point, by the player's key or in the export's order."""
    return (
        dict(PlayerRating.objects.values_list("player", "rating")),
        dict(KillSkill.objects.values_list("player", "skill")),
        [row["points"] for row in events.exported()],
    )
