"""Every command and button: what Discord is told of it, and the function that carries it out."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from inspect import signature
from typing import Any, NamedTuple

from django.utils import timezone

from elefrac_admin.errors import NotFound
from elefrac_admin.names import folded_name
from elefrac_admin.wording import span
from matchmaking.discord import game_commands, player_commands, queue_commands, result_commands
from matchmaking.discord.asking import Asker
from matchmaking.discord.interactions import Sent
from matchmaking.discord.words import Message
from matchmaking.models import Case
from matchmaking.outbox.markup import cut

TEXT, USER = 3, 6
CHOICES_IN_A_MENU, CHOICE_LENGTH, COMPLAINT_LENGTH = 25, 100, 1000
# The command is offered in servers, and only in those that have invited the bot.
IN_SERVERS = {"contexts": [0], "integration_types": [0]}


class Command(NamedTuple):
    run: Callable[..., Message]
    description: str
    options: Sequence[dict[str, Any]] = ()
    only_reads: bool = False
    is_public: bool = False


def _option(
    name: str, description: str, choices: Mapping[str, Any] | None = None, **more: Any
) -> dict[str, Any]:
    menu = (
        {"choices": [{"name": str(shown), "value": value} for value, shown in choices.items()]}
        if choices
        else {}
    )
    return {"type": TEXT, "name": name, "description": description, **menu, **more}


_QUEUE = _option("queue", "Which queue, if the channel has several", autocomplete=True)
_RESULT = _option(
    "result", "How your side did", {word: word for word in ("won", "lost", "draw")}, required=True
)

COMMANDS = {
    "add": Command(queue_commands.add, "Sign up for the next game", [_QUEUE]),
    "remove": Command(queue_commands.remove, "Take your sign-up back", [_QUEUE]),
    "who": Command(queue_commands.who, "See who is signed up", [_QUEUE], only_reads=True),
    "ready": Command(queue_commands.ready, "Answer the ready check"),
    "roll": Command(queue_commands.roll, "Make teams, in a queue that does not start by itself"),
    "report": Command(
        result_commands.report,
        "Report how your game ended",
        [_RESULT, _option("score", "Such as 3-1", max_length=result_commands.SCORE_LENGTH)],
    ),
    "sub": Command(
        game_commands.sub,
        "Offer to take a player's place",
        [_option("player", "Whose place", type=USER, required=True)],
    ),
    "reroll": Command(game_commands.reroll, "For trustees: make other teams", [_QUEUE]),
    "clear": Command(
        game_commands.clear, "For trustees: call off the game, or else empty the queue", [_QUEUE]
    ),
    "stats": Command(
        player_commands.stats,
        "See wins, losses and draws",
        [_option("player", "Whose, if not your own", type=USER)],
        only_reads=True,
    ),
    "top": Command(
        player_commands.top,
        "See who has won the most",
        [_option("period", "This month, unless you choose another", player_commands.PERIODS)],
        only_reads=True,
        is_public=True,
    ),
    "complain": Command(
        player_commands.complain,
        "Tell the moderators what was wrong with a game",
        [
            _option("category", "What kind of thing", dict(Case.Category.choices), required=True),
            _option("text", "What happened", required=True, max_length=COMPLAINT_LENGTH),
            _option("game", "Which game, if not your last", autocomplete=True),
        ],
    ),
}

BUTTONS: dict[str, Callable[..., Message]] = {
    "join": queue_commands.press_join,
    "leave": queue_commands.press_leave,
    "ready": queue_commands.press_ready,
    "roll": queue_commands.press_roll,
    "result": result_commands.press_result,
    "report": result_commands.press_report,
    "reroll": game_commands.press_reroll,
    "clear": game_commands.press_clear,
    "accept": game_commands.press_accept,
}


def definitions() -> list[dict[str, Any]]:
    return [
        {"name": name, "type": 1, "description": command.description, "options": list(command.options)}
        | IN_SERVERS
        for name, command in COMMANDS.items()
    ]


def carry_out(sent: Sent, asker: Asker) -> Message:
    if command := COMMANDS.get(sent.data.name):
        return command.run(asker, **options_for(command, sent))
    action, _, carried = sent.data.custom_id.partition(":")
    if press := BUTTONS.get(action):
        # A button carries numbers. Only its last value may be text, which can hold a colon.
        _, *kinds = (parameter.annotation for parameter in signature(press).parameters.values())
        values = list(zip(kinds, carried.split(":", len(kinds) - 1), strict=False))
        if len(values) == len(kinds) and all(kind is str or _is_number(text) for kind, text in values):
            return press(asker, *(kind(text) for kind, text in values))
    raise NotFound("The bot no longer knows that command or button.")


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 19


def options_for(command: Command, sent: Sent) -> dict[str, str]:
    known = {option["name"] for option in command.options}
    return {name: value for name, value in sent.options.items() if name in known and value}


def suggestions(sent: Sent, asker: Asker) -> list[dict[str, str]]:
    """Gives the choices for the option that is being typed."""
    typing = next((option.name for option in sent.data.options if option.focused), "")
    choices = {}
    if typing == "game":
        for value, game in player_commands.last_games(asker.known_player).items():
            ago = span(player_commands.when(game), timezone.now())
            choices[value] = f"{ago} ago: {game.get_mode_display()}" + (f" on {game.map}" if game.map else "")
    elif typing == "queue":
        typed = folded_name(sent.options["queue"])
        with suppress(NotFound):
            names = [queue.name for queue in asker.queues() if len(queue.name) <= CHOICE_LENGTH]
            choices = {name: name for name in names if typed in folded_name(name)}
    listed = [{"name": cut(shown, CHOICE_LENGTH), "value": value} for value, shown in choices.items()]
    return listed[:CHOICES_IN_A_MENU]
