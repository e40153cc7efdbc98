"""Ratings that a community brings from elsewhere. One import is one correction."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from django.db.models import Max
from django.utils import timezone

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.outcomes import running_actor
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.previews import basis_of, require_basis
from elefrac_admin.tablefile.channels import choose_channels
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from elefrac_admin.wording import counted, exact_time
from matchmaking.corrections import deciding
from matchmaking.corrections.ratings_files import last_match_included, open_ratings
from ratings.core.rules import PUBLISHED
from ratings.ledger.changes import Touched
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import CarriedRating, Correction, Generation, IsLive, MatchImport, Participant
from ratings.players.accounts import ensure_players
from ratings.players.identities import erased_accounts, known_keys, known_people
from ratings.players.imported_details import give_names

# A rating further than this from the centre means that the centre or the scale is wrong.
FURTHEST_FROM_CENTRE = 10_000
JUST_AFTER = timedelta(seconds=1)


class Meaning(StrEnum):
    """What ratings with no time stand for. Each is an option of the command."""

    STARTING_POINTS = "starting-points"
    INCLUDES_HISTORY = "includes-history"


class Conversion(NamedTuple):
    centre: float
    scale: float = 1.0
    # The time of the rows that have none of their own.
    as_of: datetime | None = None
    meaning: Meaning | None = None


class Carried(NamedTuple):
    player_id: str
    player_name: str | None
    at: datetime | None
    rating: float
    rd: float | None


def import_ratings(
    source: Source, conversion: Conversion, progress: Progress, *, preview: bool, basis: str | None
) -> Report:
    if conversion.scale <= 0:
        raise Refusal("The scale must be above 0.")
    progress("Reading the file")
    file = open_ratings(source)
    carried, unrated = _read(file, source.channels, conversion)
    notes = [f"Skipped {counted(unrated, 'row')} with no rating."] if unrated else []
    if held_at := _when_they_held([row for row in carried if not row.at], source, conversion.meaning):
        carried = [row._replace(at=row.at or held_at) for row in carried]
        notes.append(f"They count from {exact_time(held_at)}, just after the last match that they include.")
    new = _not_in_force(carried)
    summary = (
        f"{counted(len(carried), 'rating')}: {len(new):,} new, {len(carried) - len(new):,} already carried."
    )
    if not new:
        return Report(summary, notes + file.notes(), {"movers": []})

    reason = (
        f"From {source.name}. Their {conversion.centre:g} is our {PUBLISHED.centre:g}, at a scale of "
        f"{conversion.scale:g}."
    )
    correction, live_basis = Correction(kind=Correction.Kind.CARRY, reason=reason), Generation.live().basis
    if held_at:  # A result that arrives after the preview would move that time, and lose its effect.
        live_basis = basis_of(live_basis, held_at)
    if preview:
        effect = deciding.preview(correction, progress, partial(_store, new))
    else:
        require_basis(basis, live_basis)
        effect = deciding.propose_and_apply(running_actor(), correction, progress, partial(_store, new))
        notes.append(f"This is {correction}, which can be undone on the Corrections page.")
        if erased_accounts({row.player_id for row in carried}):
            discard_upload(source)
        rate_waiting_changes(progress)
    notes.insert(0, f"{counted(effect.players, 'player')} {'would move' if preview else 'moved'}.")
    return Report(summary, notes + file.notes(), {"movers": effect.movers}, live_basis)


def _read(file: TableFile, channels: Sequence[str], conversion: Conversion) -> tuple[list[Carried], int]:
    """Returns the ratings, and the number of rows that have none."""
    rows = list(file.rows())
    chosen = choose_channels([row.values.get("channel_id") for row in rows], channels, "players")
    people = known_people(row.values["player_id"] for row in rows)
    carried, unrated, first_rows = [], 0, dict[object, int]()
    for number, values in rows:
        if values.get("channel_id") not in chosen:
            continue
        if "rating" not in values:
            unrated += 1
            continue
        player_id, at = values["player_id"], values.get("as_of", conversion.as_of)
        above_centre = (values["rating"] - conversion.centre) * conversion.scale
        first = first_rows.setdefault((people.get(player_id, player_id), at), number)
        if first != number:
            file.problems.add(
                number, "player_id", player_id, f"row {first} has this player for the same time"
            )
        if at and at > timezone.now():
            file.problems.add(number, "as_of", at, "a rating cannot be carried from the future")
        if abs(above_centre) > FURTHEST_FROM_CENTRE:
            problem = (
                f"that is over {FURTHEST_FROM_CENTRE:,} points from the centre; check --centre and --scale"
            )
            file.problems.add(number, "rating", values["rating"], problem)
        rd = values["rd"] * conversion.scale if "rd" in values else None
        carried.append(Carried(player_id, values.get("player_name"), at, PUBLISHED.centre + above_centre, rd))
    file.problems.refuse_if_any()
    return carried, unrated


def _when_they_held(undated: Sequence[Carried], source: Source, meaning: Meaning | None) -> datetime | None:
    """Returns the time of the ratings that have none, or `None` if they are starting points."""
    if not undated or meaning == Meaning.STARTING_POINTS:
        return None
    if last_in_dump := last_match_included(source):
        if last_in_dump > timezone.now():
            raise Refusal("The dump's last match is in the future. Check its time zone, or use --as-of TIME.")
        return last_in_dump + JUST_AFTER
    if meaning == Meaning.INCLUDES_HISTORY:
        if last_played := _last_played(undated):
            return last_played + JUST_AFTER
        raise Refusal(
            "None of its players has a match yet. Import the matches first, or say when the ratings held "
            "with --as-of TIME."
        )
    if _last_played(_not_in_force(undated)):
        raise Refusal(
            "Some of its players already have matches. Do these ratings include those matches?\n"
            f"If they do, use --{Meaning.INCLUDES_HISTORY}: each replaces what its player has now.\n"
            f"If they are from before, use --{Meaning.STARTING_POINTS}: those matches then move them.\n"
            "If they include only some, say when they held with --as-of TIME."
        )
    return None


def _last_played(carried: Sequence[Carried]) -> datetime | None:
    theirs = Participant.objects.filter(
        IsLive("match__imported_by"),
        player__among=set(known_people(row.player_id for row in carried).values()),
        match__has_result=True,
        match__voided=False,
        match__played_at__lt=timezone.now(),
    )
    return theirs.aggregate(last=Max("match__played_at"))["last"]


def _not_in_force(carried: Sequence[Carried]) -> list[Carried]:
    accounts = known_keys(row.player_id for row in carried)
    in_force = CarriedRating.objects.in_force().filter(player__among=accounts.values())
    stored: dict[object, list[float | None]] = {
        (player, at): figures for player, at, *figures in in_force.values_list("player", "at", "rating", "rd")
    }
    return [
        row for row in carried if stored.get((accounts.get(row.player_id), row.at)) != [row.rating, row.rd]
    ]


def _store(carried: Sequence[Carried], correction: Correction) -> None:
    its_import = MatchImport.with_ratings.create(correction=correction, state=MatchImport.State.LIVE)
    accounts = ensure_players({row.player_id for row in carried}, Touched(), its_import)
    give_names({accounts[row.player_id]: row.player_name for row in carried if row.player_name}, its_import)
    rows = [(correction.pk, accounts[row.player_id], row.at, row.rating, row.rd) for row in carried]
    insert_rows(CarriedRating, ("correction", "player", "at", "rating", "rd"), rows)
