"""A strict stand-in for Discord, on loopback. It signs interactions, keeps messages, and can misbehave.

Its limits are those in Discord's docs. With `ELEFRAC_TEST_DISCORD_SPEC` set to the path of Discord's
`openapi.json`, it also validates every request and every answer to an interaction against that.
"""

import json
import os
import re
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from threading import Lock, Thread
from urllib.error import HTTPError
from urllib.request import Request

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.test import Client
from jsonschema import Draft202012Validator

from tests.support.sites import direct

TOKEN = "simulated.bot-token.for-these-tests-only"
APP, GUILD, CHANNEL, TRUSTEES = (
    "900000000000000001",
    "900000000000000002",
    "900000000000000003",
    "900000000000000004",
)
EPHEMERAL = 1 << 6
# These take the place of a status: nothing comes back, though in the second case the request has acted.
SILENCE, LOST_ANSWER = "silence", "lost answer"
CALLBACK = "/interactions/{interaction_id}/{interaction_token}/callback"


def user_id(name):
    """Gives each name an id of the longest kind."""
    return str(10**19 + int.from_bytes(name.encode()[:7]))


@cache
def _spec():
    path = os.environ.get("ELEFRAC_TEST_DISCORD_SPEC")
    return path and json.loads(Path(path).read_text(encoding="utf-8"))


def faults_by_the_spec(method, path, body):
    if not _spec():
        return []
    fitting = [known for known in _spec()["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", known), path)]
    operation = _spec()["paths"][min(fitting, key=lambda known: known.count("{"))].get(method.lower())
    if operation is None:
        return [f"{method} {path} is no call"]
    schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
    if schema is None:
        return [] if body is None else [f"{method} {path} takes no body"]
    validator = Draft202012Validator(schema | {"components": _spec()["components"]})
    return [f"{method} {path}: {error.message:.300}" for error in validator.iter_errors(body)]


def faults_of_message(message):
    rows = message["components"]
    buttons = [button for row in rows for button in row["components"]]
    mentions = message["allowed_mentions"]
    rules = {
        "holds 1 to 2,000 characters": 0 < len(message["content"].encode("utf-16-le")) // 2 <= 2000,
        "has at most 5 rows of 1 to 5": len(rows) <= 5
        and all(0 < len(row["components"]) <= 5 for row in rows),
        "has short labels and ids": all(
            len(b["label"]) <= 80 and len(b["custom_id"]) <= 100 for b in buttons
        ),
        "has no id twice": len({button["custom_id"] for button in buttons}) == len(buttons),
        "pings only those who are listed": mentions["parse"] == [] and len(mentions["users"]) <= 100,
        "lists only those whom it mentions": all(
            f"<@{one}>" in message["content"] for one in mentions["users"]
        ),
        "has a short nonce": len(message.get("nonce", "")) <= 25,
    }
    return [f"A message {rule}: {message}" for rule, holds in rules.items() if not holds]


def faults_of_command(command):
    parts, required = [command, *command["options"]], [bool(o.get("required")) for o in command["options"]]
    rules = {
        "has plain names": all(re.fullmatch(r"[a-z_-]{1,32}", part["name"]) for part in parts),
        "has short descriptions": all(0 < len(part["description"]) <= 100 for part in parts),
        "has its required options first": required == sorted(required, reverse=True),
        "has at most 25 choices": all(len(part.get("choices", [])) <= 25 for part in parts),
        "has choices or autocomplete": not any("choices" in p and "autocomplete" in p for p in parts),
    }
    return [f"A command {rule}: {command}" for rule, holds in rules.items() if not holds]


class Discord:
    def __init__(self):
        self.key, self.ids, self.lock = Ed25519PrivateKey.generate(), count(10**18), Lock()
        # With no address, interactions go to Django's test client.
        self.site, self.endpoint, self.commands = None, None, {}
        self.messages, self.requests, self.faults, self.said, self.follow_ups = [], [], [], [], {}
        # Each request takes the first of `troubles`, or else `trouble`. Those in `closed` take no message.
        self.troubles, self.trouble, self.closed = [], None, set()
        # This gives the answer to any edit of a message, by its id.
        self.edit_refusals = {}

    # What people do

    def type(self, who, name, roles=(), focused=None, **options):
        """Returns the text that the caller is shown."""
        return self.text_of(self.send(self.command(who, name, roles, focused, **options)))

    def press(self, who, label, message=None, roles=()):
        return self.text_of(self.send(self.pressing(who, label, message, roles)))

    def command(self, who, name, roles=(), focused=None, **options):
        known = {option["name"]: option for option in self.commands[name]["options"]}
        given = [
            {"name": option, "type": known[option]["type"], "value": value, "focused": option == focused}
            for option, value in options.items()
        ]
        return self.interaction(who, 4 if focused else 2, {"name": name, "type": 1, "options": given}, roles)

    def pressing(self, who, label, message=None, roles=()):
        message = message or self.latest(label)
        return self.interaction(who, 3, {"custom_id": buttons_of(message)[label], "component_type": 2}, roles)

    def interaction(self, who, kind, data, roles=()):
        number = next(self.ids)
        member = {
            "user": {"id": user_id(who), "username": who.lower(), "global_name": who},
            "roles": list(roles),
        }
        where = {"guild_id": GUILD, "channel_id": CHANNEL, "member": member, "context": 0}
        return {
            "id": str(number),
            "application_id": APP,
            "type": kind,
            "token": f"t{number}",
            "data": data,
        } | where

    def send(self, interaction):
        status, answer = self.post(interaction)
        assert status == 200
        self.faults += faults_by_the_spec(
            "POST", CALLBACK.format_map({"interaction_id": 1, "interaction_token": "t"}), answer
        )
        if answer["type"] == 4:
            self._take(answer["data"])
        elif answer["type"] == 8:
            choices = answer["data"]["choices"]
            assert len(choices) <= 25
            assert all(0 < len(text) <= 100 for choice in choices for text in choice.values())
        return answer

    def post(self, interaction, *, key=None, age=0):
        body, timestamp = json.dumps(interaction).encode(), str(int(time.time()) - age)
        signature = (key or self.key).sign(timestamp.encode() + body).hex()
        headers = {"X-Signature-Ed25519": signature, "X-Signature-Timestamp": timestamp}
        if self.site is None:
            answer = Client().post("/discord/interactions", body, "application/json", headers=headers)
            return answer.status_code, answer.status_code == 200 and answer.json()
        request = Request(
            f"{self.site}/discord/interactions", body, headers | {"Content-Type": "application/json"}
        )
        try:
            with direct.open(request, timeout=30) as answer:
                return answer.status, json.load(answer)
        except HTTPError as refusal:
            return refusal.code, None

    def text_of(self, answer):
        return answer["data"]["content"] if answer["type"] == 4 else answer

    # What people see

    def in_channel(self, text="", channel=CHANNEL):
        return [one for one in self.messages if one["channel_id"] == channel and text in one["content"]]

    def latest(self, label):
        return next((message for message in reversed(self.messages) if label in buttons_of(message)), None)

    def sides(self, message, names):
        lines = re.findall(r"^Side \d: (.*)", message["content"], re.MULTILINE)
        return [[name for name in names if f"<@{user_id(name)}>" in line] for line in lines]

    # The REST API

    def answer(self, method, path, headers, body):
        with self.lock:
            self.requests.append((method, path))
            self.faults += faults_by_the_spec(method, path, body)
            if not re.match(r"DiscordBot \(https?://\S+, [\d.]+\)", headers["User-Agent"]):
                self.faults.append("A request has the User-Agent that Discord asks for")
            trouble = self.troubles.pop(0) if self.troubles else self.trouble
        if headers["Authorization"] != f"Bot {TOKEN}":
            return 401, {"message": "401: Unauthorized", "code": 0}
        if trouble in (None, LOST_ANSWER):
            answer = self._act(method, path, body)
            return SILENCE if trouble else answer
        return trouble

    def _act(self, method, path, body):
        match method, path.split("/")[1:]:
            case "GET", ["applications", "@me"]:
                key = self.key.public_key().public_bytes_raw().hex()
                return 200, {"id": APP, "verify_key": key, "interactions_endpoint_url": self.endpoint}
            case "PATCH", ["applications", "@me"]:
                if self.site and not self._endpoint_is_sound():
                    return 400, {"message": "Invalid Form Body", "code": 50035}
                self.endpoint = body["interactions_endpoint_url"]
                return 200, {"id": APP}
            case "PUT", ["applications", _, "commands"]:
                self.faults += [fault for command in body for fault in faults_of_command(command)]
                self.commands = {command["name"]: command for command in body}
                return 200, body
            case "GET", ["guilds", _, "channels"]:
                return 200, [
                    {"id": CHANNEL, "type": 0, "name": "pickups"},
                    {"id": "5", "type": 2, "name": "Voice"},
                ]
            case "GET", ["guilds", _, "roles"]:
                return 200, [{"id": GUILD, "name": "@everyone"}, {"id": TRUSTEES, "name": "Captains"}]
            case "POST", ["users", "@me", "channels"]:
                return 200, {"id": body["recipient_id"], "type": 1}
            case "POST", ["channels", channel, "messages"]:
                return self._create(channel, body)
            case "PATCH", ["channels", channel, "messages", key]:
                for message in self.in_channel(channel=channel):
                    if message["id"] == key:
                        if key in self.edit_refusals:
                            return self.edit_refusals[key]
                        message.update(self._take(body))
                        return 200, message
                return 404, {"message": "Unknown Message", "code": 10008}
            case "PATCH", ["webhooks", _, token, "messages", "@original"]:
                self.follow_ups[token] = self._take(body)["content"]
                return 200, body
        self.faults.append(f"{method} {path} is not known")
        return 404, {"message": "404: Not Found", "code": 0}

    def _create(self, channel, body):
        if channel in self.closed:
            return 403, {"message": "Cannot send messages to this user", "code": 50007}
        for earlier in self.messages:
            if body["enforce_nonce"] and earlier["nonce"] == body["nonce"]:
                return 200, earlier
        extra = {
            "id": str(next(self.ids)),
            "channel_id": channel,
            "pinged": body["allowed_mentions"]["users"],
        }
        self.messages.append(self._take(body) | extra)
        return 200, self.messages[-1]

    def _take(self, message):
        self.faults += faults_of_message(message)
        self.said.append(message["content"] + " ".join(buttons_of(message)))
        return message

    def _endpoint_is_sound(self):
        try:
            forged, _ = self.post({"type": 1}, key=Ed25519PrivateKey.generate())
            return (forged, self.post({"type": 1})) == (401, (200, {"type": 1}))
        except OSError:
            return False


def buttons_of(message):
    return {
        button["label"]: button["custom_id"] for row in message["components"] for button in row["components"]
    }


@contextmanager
def local_discord():
    discord = Discord()

    class Api(BaseHTTPRequestHandler):
        def handle_any(self):
            sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
            answer = discord.answer(
                self.command, self.path.removeprefix("/api/v10"), self.headers, json.loads(sent or "null")
            )
            if answer == SILENCE:
                return
            status, body, *headers = answer
            content = json.dumps(body).encode()
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | dict(*headers)).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = handle_any

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as listener:
        Thread(target=listener.serve_forever, args=[0.01]).start()
        discord.address = f"http://127.0.0.1:{listener.server_port}/api/v10"
        try:
            yield discord
        finally:
            listener.shutdown()
    assert discord.faults == []
