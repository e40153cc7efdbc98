"""Whatever arrives or is undone, in whatever order, a match is what a fresh site makes of what still counts.

It uses only commands, pages and the API. `ELEFRAC_TEST_EXAMPLES` makes it search for longer.
"""

import os
from contextlib import ExitStack, suppress
from itertools import count
from typing import NamedTuple

import pytest
from django.core.management import CommandError
from django.db.models import F
from django.utils import timezone
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from matchmaking.models import Party, ReceivedResult
from matchmaking.results.reading import read_result
from ratings.models import Correction, Match, MatchImport
from tests.support.corrections import field_of, propose
from tests.support.history import MINUTE, T0, command, import_matches, import_players, work_off_jobs
from tests.support.rollback import rolled_back

# The first has a lobby. The last is its id mistyped, so it has the same players.
PLAYERS = {"lobby": "abcd", "plain": "efgh", "typo": "abcd"}
DETAILS = ("team_1_score", "team_2_score", "map")
TITLES = "match_id,played_at,mode,player_id,team,result,team_score,map\n"


class Message(NamedTuple):
    """The first two players are one side. `winner` and `scores` are from where they stand."""

    way: str
    match_id: str
    winner: int | None
    scores: tuple[int, int] | None
    map: str | None
    # It calls the first two players side 2.
    is_flipped: bool = False

    def body(self, prefix=""):
        players = []
        for place, player in enumerate(PLAYERS[self.match_id]):
            side = 1 + place // 2
            result = self.winner and ("win" if side == self.winner else "loss")
            team, score = 3 - side if self.is_flipped else side, self.scores and self.scores[side - 1]
            players.append(
                {"player_id": prefix + player, "team": team, "result": result, "team_score": score}
            )
        played_at = (T0 + (16 if self.way == "winner" else 15) * MINUTE).isoformat()
        game = {"match_id": prefix + self.match_id, "played_at": played_at, "mode": "dominion"}
        return game | {"map": self.map, "players": players}

    def entry(self):
        """The inbox's entry for it, if there is one."""
        fingerprint = read_result(self.body(), timezone.now()).report.fingerprint()
        return ReceivedResult.objects.filter(claimed_id=self.match_id, fingerprint=fingerprint).first()


class Sent(NamedTuple):
    number: int
    message: Message
    match_import: int | None = None


SCORES = st.sampled_from([None, None, (250, 100), (300, 0)])
MAPS = st.sampled_from([None, None, "Dustpool", "Halcyon"])
WINNERS = st.sampled_from([1, 1, 1, 2])
MATCHES = st.sampled_from(["lobby", "lobby", "plain"])
SOME = st.integers(0, 5)


def messages(way, match_ids=MATCHES):
    flips = st.sampled_from([False, False, False, True])
    return st.builds(Message, st.just(way), match_ids, st.none() | WINNERS | WINNERS, SCORES, MAPS, flips)


def deliver(server, sent, prefix=""):
    """Returns the answer's status, or `None` if it was refused."""
    bodies = [message.body(prefix) for message in sent]
    if sent[0].way == "import":
        rows = (
            [b["match_id"], b["played_at"], b["mode"], *line.values(), b["map"]]
            for b in bodies
            for line in b["players"]
        )
        file = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
        with suppress(CommandError):
            return "held" if "held" in import_matches(TITLES + file) else "accepted"
        return None
    (message,), (body,) = sent, bodies
    if message.way == "scoreboard":
        return server.call("results", body)["status"]
    scores = dict(zip(("team_1_score", "team_2_score"), message.scores or (), strict=False))
    call = {"winner": message.winner, "played_at": body["played_at"], "map": message.map, **scores}
    return server.call(f"lobbies/{prefix}lobby/result", call)["status"]


def form_lobby(server, prefix=""):
    """The balancer would number the sides by the lobby's id."""
    server.lobby(f"{prefix}lobby", f"{prefix}a {prefix}b", f"{prefix}c {prefix}d")
    Party.objects.filter(lobby__external_id=f"{prefix}lobby").update(team=F("position"))


def stored(match_id, prefix=""):
    match = Match.objects.filter(external_id=prefix + match_id).first()
    if match is None:
        return None
    lines = match.participants.values_list("account__external_id", "team", "result")
    found = {name: getattr(match, name) for name in ("played_at", "winner", "voided", *DETAILS)}
    found |= {f"team-{player.removeprefix(prefix)}": team for player, team, _ in lines}
    results = {1: "win loss", 2: "loss win"}.get(match.winner, " ").split(" ")
    assert all(result == results[team - 1] for _, team, result in lines)
    assert match.has_result == bool(match.winner)
    return found


def decide(admin, correction, action):
    correction.refresh_from_db()
    sent = {"action": action, "digest": (correction.preview or {}).get("digest", ""), "reason": "A test"}
    admin.post(f"{correction.get_absolute_url()}decide/", sent)
    correction.refresh_from_db()


def correct(admin, kind, subject, **fields):
    """Returns the correction, unless it was refused."""
    if propose(admin, kind, subject, **fields).status_code == 302:
        correction = Correction.objects.latest("pk")
        decide(admin, correction, "apply")
        assert correction.state == "applied"
        return correction
    return None


def edited(match_id, match, edit):
    """Gives the values that an edit sets. Its sides are told from the last player's, who is never moved."""
    players = PLAYERS[match_id]
    team = {2: match[f"team-{players[-1]}"], 1: 3 - match[f"team-{players[-1]}"]}
    values = {}
    for name, value in edit.items():
        if name == "winner":
            values[name] = team[value]
        elif name == "scores":
            values |= {f"team_{team[side]}_score": value and value[side - 1] for side in team}
        elif name == "map":
            values[name] = value or ""
        else:
            values[f"team-{players[name]}"] = team[value]
    return values


class AnyOrder(RuleBasedStateMachine):
    server = admin = None
    # What a fresh site made of each list of sources, which is slow to find out.
    fresh_sites = {}

    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        self.cleanup.enter_context(rolled_back())
        self.numbers = count()
        # These are in the order in which they came to the match where they are now.
        self.sent, self.homes = [], {}
        self.edits = {}
        # An admin has handled these ids in the inbox, so a result may be held there without a rival.
        self.handled = set()

    def teardown(self):
        self.cleanup.close()

    @initialize(first=st.lists(messages("import"), min_size=1, max_size=2, unique_by=lambda m: m.match_id))
    def begin(self, first):
        self.import_file(first)

    @rule(rows=st.lists(messages("import"), min_size=1, max_size=2, unique_by=lambda m: m.match_id))
    def import_file(self, rows):
        before = set(MatchImport.objects.values_list("pk", flat=True))
        if deliver(self.server, rows):
            # A file that is not listed as an import must be one that makes no difference, now or later.
            listed = MatchImport.objects.exclude(pk__in=before).first()
            is_again = rows in self.files_in_use()
            if listed or not is_again:
                self.sent += [Sent(next(self.numbers), row, listed and listed.pk) for row in rows]

    @rule(message=messages("scoreboard", MATCHES | st.just("typo")))
    def send_scoreboard(self, message):
        deliver(self.server, [message])
        self.sent.append(Sent(next(self.numbers), message))

    @rule(
        message=st.builds(Message, st.just("winner"), st.just("lobby"), WINNERS, SCORES, MAPS, st.just(False))
    )
    def send_winner(self, message):
        self.send_scoreboard(message)

    @rule(which=SOME)
    def undo_import(self, which):
        if live := list(MatchImport.objects.filter(state="live").order_by("pk")):
            command("undo_import", live[which % len(live)].pk, "--reason", "A test")

    @rule(which=SOME)
    def undo_correction(self, which):
        if applied := list(Correction.objects.filter(state="applied").order_by("pk")):
            correction = applied[which % len(applied)]
            decide(self.admin, correction, "preview")
            if correction.preview:  # There is none if the undo is refused.
                decide(self.admin, correction, "undo")
                assert correction.state == "undone"

    @rule(
        match_id=MATCHES,
        edit=st.fixed_dictionaries({"winner": WINNERS})
        | st.fixed_dictionaries({"scores": st.sampled_from([None, (250, 7), (9, 100)])})
        | st.fixed_dictionaries({"map": MAPS})
        | st.dictionaries(st.integers(0, 2), st.sampled_from([1, 2]), min_size=1, max_size=1),
    )
    def edit(self, match_id, edit):
        if not (match := stored(match_id)):
            return
        if not match["winner"]:  # The form asks for a roster's result.
            edit = {"winner": 1} | edit
        edit = {name: v for name, v in edit.items() if match | edited(match_id, match, {name: v}) != match}
        fields = {
            field_of(*name.split("-")) if "-" in name else name: "" if value is None else value
            for name, value in edited(match_id, match, edit).items()
        }
        if correction := correct(self.admin, "edit", match_id, **fields):
            self.edits[correction.pk] = edit

    @rule(match_id=MATCHES)
    def void(self, match_id):
        if stored(match_id):
            correct(self.admin, "void", match_id)

    @rule()
    def merge(self):
        with suppress(CommandError):
            command("merge_players", "twin", "a", "--reason", "A test")

    @rule(which=SOME, action=st.sampled_from(["file", "file", "discard", "undo", "undo", "move"]))
    def use_the_inbox(self, which, action):
        wanted = {"undo": ["refiled", "filed", "discarded"], "move": ["accepted"]}.get(action, ["held"])
        if results := list(ReceivedResult.objects.filter(status__in=wanted).order_by("pk")):
            result = results[which % len(results)]
            target = f"under:{'plain' if result.claimed_id == 'plain' else 'lobby'}"
            self.handled |= {result.claimed_id, target.removeprefix("under:")}
            sent = {"action": f"{action}:{result.pk}", f"target-{result.pk}": target, "target": target}
            self.admin.post("/inbox/act/", sent)
            self.follow_moves(as_they_were=action == "undo")

    def files_in_use(self):
        live = MatchImport.objects.filter(state="live").values_list("pk", flat=True)
        return [[sent.message for sent in self.sent if sent.match_import == key] for key in live]

    def home_of(self, sent):
        """Everything counts under its own id, unless the inbox shows that it is somewhere else."""
        entry = sent.message.entry()
        return entry.filed_under if entry else sent.message.match_id

    def follow_moves(self, as_they_were=False):
        live = set(MatchImport.objects.filter(state="live").values_list("pk", flat=True))
        homes = {sent: self.home_of(sent) for sent in self.sent if sent.match_import in {None, *live}}
        moved = [sent for sent, home in homes.items() if home and self.homes.get(sent, home) != home]
        if not as_they_were:
            moved.sort(key=lambda sent: getattr(sent.message.entry(), "pk", 0))
        self.sent = [sent for sent in self.sent if sent not in moved] + moved
        self.homes |= homes
        return homes

    def fresh(self, match_id, sources):
        """Other ids and players make a fresh site of this one. Returns its match, and each answer."""
        key = match_id, tuple(sources)
        if key not in self.fresh_sites:
            with rolled_back():
                if match_id == "lobby":
                    form_lobby(self.server, "new-")
                answers = [deliver(self.server, [m._replace(match_id=match_id)], "new-") for m in sources]
                self.fresh_sites[key] = stored(match_id, "new-"), answers
        return self.fresh_sites[key]

    @invariant()
    def each_match_is_what_a_fresh_site_makes_of_its_sources(self):
        homes = self.follow_moves()
        applied = list(Correction.objects.filter(state="applied").order_by("applied_at"))
        for match_id in PLAYERS:
            sources = [sent.message for sent in self.sent if homes.get(sent) == match_id]
            # An import refuses a second roster, which can come about here by an undo. A server may send one.
            sources = [m if m.winner else m._replace(way="scoreboard") for m in sources]
            own = [correction for correction in applied if correction.match_id == match_id]
            edit = {name: value for c in own for name, value in self.edits.get(c.pk, {}).items()}
            due, _ = self.fresh(match_id, sources)
            if due:
                due = due | edited(match_id, due, edit) | {"voided": any(c.kind == "void" for c in own)}
            assert stored(match_id) == due, sources

            held = [s.message for s, home in homes.items() if not home and s.message.match_id == match_id]
            for message in held if not (edit or match_id in self.handled) else ():
                if message.entry().hold == "conflict":
                    assert self.fresh(match_id, [*sources, message])[1][-1] in ("held", None)

    @invariant()
    def ratings_and_statuses_are_right(self):
        work_off_jobs()
        command("verify")


@pytest.mark.longest
def test_a_match_is_what_a_fresh_site_makes_of_the_sources_that_still_count(server, admin):
    import_players("player_id\ntwin\n")
    form_lobby(server)
    AnyOrder.server, AnyOrder.admin = server, admin
    examples = int(os.environ.get("ELEFRAC_TEST_EXAMPLES", 10))
    run_state_machine_as_test(
        AnyOrder, settings=settings(max_examples=examples, stateful_step_count=20, phases=[Phase.generate])
    )
