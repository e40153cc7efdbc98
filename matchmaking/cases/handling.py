"""What moderators do with cases."""

import hashlib
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.errors import Conflict, NotFound, Refusal
from elefrac_admin.staff.models import User
from matchmaking.models import ApiKey, Case, Lobby, Note, ReceivedResult
from matchmaking.reviews.match import case_about
from ratings.ledger.reading import changes_by_player
from ratings.models import Generation, Match, Player
from ratings.players.identities import with_aliases

# Even with every character escaped, it fits one message in Discord.
MAX_REPLY_LENGTH = 900

MOVES: dict[str, set[Case.Status]] = {
    Case.Status.OPEN: {Case.Status.UPHELD, Case.Status.NO_FAULT},
    Case.Status.UPHELD: {Case.Status.OPEN},
    Case.Status.NO_FAULT: {Case.Status.OPEN},
}


def match_of(case: Case) -> Match | None:
    """Returns the case's game, wherever that has been filed since, or else whatever now has its id."""
    results = ReceivedResult.objects.filter(fingerprint=case.fingerprint)
    elsewhere = results.values_list("filed_under", flat=True)
    found = Match.objects.filter(external_id__in=[case.match_id, *elsewhere]).order_by("pk")
    return max(
        found, key=lambda m: (m.fingerprint == case.fingerprint, m.external_id == case.match_id), default=None
    )


def file_complaint(
    actor: Actor,
    game: Match | Lobby,
    category: str,
    text: str,
    complainant: Player | None = None,
    **details: Any,
) -> Case:
    """Opens the game's case, or adds to the one it has, reopening it if need be."""
    with write_lock("cases"):
        case = (
            case_about(game)
            if isinstance(game, Match)
            else Case.objects.filter(match_id=game.external_id).first()
        )
        if case is None:
            case = open_case(actor, category, _accounts_in(game), game)
        elif case.status != Case.Status.OPEN:
            set_status(actor, case, Case.Status.OPEN)
        case.notes.create(
            kind=Note.Kind.COMPLAINT,
            author=actor.user,
            complainant=complainant,
            category=category,
            text=text,
            **details,
        )
        audit(actor, "Filed a complaint", case)
    return case


def _accounts_in(game: Match | Lobby) -> Iterable[int]:
    if isinstance(game, Match):
        return game.participants.exclude(account=None).values_list("account", flat=True)
    return game.parties.values_list("members", flat=True)


def receive_complaint(
    server: ApiKey,
    complaint_id: str,
    match: Match,
    category: str,
    text: str,
    complainant: Player,
    about: Player | None,
) -> None:
    """Files a bot's complaint once, however often it is sent."""
    request = _digest_of(server, complaint_id)
    with write_lock("cases"):
        earlier = Note.objects.filter(request=request).select_related("complainant").first()
        if earlier is None:
            file_complaint(
                Actor.automatic(),
                match,
                category,
                text,
                complainant,
                about=about,
                request=request,
                via=Note.Via.SERVER,
            )
        elif earlier.case != case_about(match) or (earlier.complainant or complainant).person != complainant:
            raise Conflict("complaint_id: a different complaint already has this id.")


def find_complaint(server: ApiKey, complaint_id: str) -> Note:
    """A server finds only those that it sent."""
    complaint = Note.objects.filter(request=_digest_of(server, complaint_id)).select_related("case").first()
    if complaint is None:
        raise NotFound("complaint_id: this server has sent no complaint with this id.")
    return complaint


def reply_to(complaint: Note) -> Note | None:
    """Gives the latest reply that its maker has been sent since."""
    replies = complaint.case.notes.filter(kind=Note.Kind.REPLY, via=complaint.via, pk__gt=complaint.pk)
    return replies.filter(complainant=complaint.complainant_id).order_by("pk").last()


def _digest_of(server: ApiKey, complaint_id: str) -> str:
    """Keys that share a name are one server's."""
    return hashlib.sha256(f"{server.name}\n{complaint_id}".encode()).hexdigest()


def open_case(actor: Actor, category: str, players: Iterable[int], game: Match | Lobby | None = None) -> Case:
    case = Case(category=category, match_id=game.external_id if game else "")
    if isinstance(game, Match):
        case.changes_at_opening = rating_changes(game)
        case.fingerprint = game.fingerprint if game.has_result else ""
    case.save()
    case.players.set(players)
    audit(actor, "Opened a case", case)
    return case


def rating_changes(match: Match) -> dict[str, float]:
    """Gives the changes by account, which a later merge does not alter."""
    by_person = changes_by_player(Generation.live(), match)
    accounts = match.participants.values_list("account", "player")
    return {str(account): by_person[person].change for account, person in accounts if person in by_person}


@transaction.atomic
def add_note(actor: Actor, case: Case, text: str) -> None:
    if not text.strip():
        raise Refusal("Write the note first.")
    Note.objects.create(case=case, kind=Note.Kind.NOTE, author=actor.user, text=text)
    audit(actor, "Added a note", case)


def send_reply(actor: Actor, case: Case, complaints: Collection[int], text: str) -> None:
    """Answers those who made these complaints, each the way that their complaint came."""
    if not 0 < len(text) <= MAX_REPLY_LENGTH:
        raise Refusal(f"A reply holds 1 to {MAX_REPLY_LENGTH} characters.")
    with write_lock("cases"):
        answered = case.notes.filter(pk__in=complaints, kind=Note.Kind.COMPLAINT).exclude(via="")
        ways = set(answered.values_list("complainant", "via"))
        if not ways:
            raise Refusal("That complaint was typed in by staff, so copy the reply and pass it on yourself.")
        for complainant, via in sorted(ways):
            theirs = case.notes.filter(complainant=complainant, via=via).order_by("pk").last()
            # Two moderators who both press Send have sent one reply.
            if not (theirs and theirs.kind == Note.Kind.REPLY and theirs.text == text):
                case.notes.create(
                    kind=Note.Kind.REPLY, author=actor.user, complainant_id=complainant, via=via, text=text
                )
                audit(actor, "Sent a reply", case)


def note_delivery(reply: Note, trouble: str) -> None:
    """Tells the case's moderators if a reply has not arrived."""
    if trouble:
        reply.case.notes.create(kind=Note.Kind.EVENT, text=f"Could not deliver a reply, because {trouble}")


def assign(actor: Actor, case: Case, owner: User | None, last_seen: int | None = None) -> None:
    """`last_seen` is the key of the last note that was on the moderator's page."""
    with write_lock("cases"):
        _require_no_news(case.notes.filter(kind=Note.Kind.EVENT), last_seen)
        if Case.objects.filter(pk=case.pk).exclude(owner=owner).update(owner=owner):
            _event(actor, case, "Took a case" if owner else "Released a case")


def set_status(
    actor: Actor, case: Case, status: Case.Status, note: str = "", last_seen: int | None = None
) -> None:
    """The note is kept even if the rest is refused, so that nobody has to type it again."""
    try:
        with write_lock("cases"):
            case.refresh_from_db()
            _require_no_news(case.notes.exclude(author=actor.user, kind=Note.Kind.NOTE), last_seen)
            if status not in MOVES[case.status]:
                raise Conflict(
                    f"Nothing was changed: its status is {case.get_status_display().lower()} already."
                )
            if note.strip():
                add_note(actor, case, note)
            Case.objects.filter(pk=case.pk).update(status=status)
            is_open = status == Case.Status.OPEN
            _event(actor, case, "Reopened a case" if is_open else f"Closed a case: {status.label.lower()}")
    except Conflict as conflict:
        if not note.strip():
            raise
        add_note(actor, case, note)
        raise Conflict(f"{conflict} Your note was added.") from None


def next_case(user: User) -> Case | None:
    """Returns the oldest open case that is free or the user's own, and that they did not play in."""
    people = [player.person_key for player in user.players.all()]
    accounts = list(Player.objects.filter(with_aliases(people)).values_list("pk", flat=True))
    waiting = Case.objects.filter(Q(owner=None) | Q(owner=user), status=Case.Status.OPEN)
    return waiting.exclude(players__in=accounts).order_by("opened_at", "pk").first()


@transaction.atomic
def link_staff_account(actor: Actor, player: Player, user: User | None) -> None:
    Player.objects.filter(pk=player.pk).update(staff_account=user)
    audit(actor, "Linked a staff account" if user else "Unlinked a staff account", player, str(user or ""))


def _require_no_news(notes: QuerySet[Note], last_seen: int | None) -> None:
    if last_seen is None:
        return
    if news := notes.filter(pk__gt=last_seen).order_by("pk"):
        done = [f"{note.author or 'someone'} {note.deed}" for note in news]
        raise Conflict(f"Nothing was changed, because since you opened this page {', and '.join(done)}.")


def _event(actor: Actor, case: Case, action: str) -> None:
    Note.objects.create(
        case=case, kind=Note.Kind.EVENT, author=actor.user, text=action.replace(" a case", " the case")
    )
    audit(actor, action, case)
