"""Ratings that a community brings from elsewhere. One import is one correction."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.outcomes import running_actor
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.previews import require_basis
from elefrac_admin.tablefile.channels import choose_channels
from elefrac_admin.tablefile.layout import Id, Layout, Name, Number, PlayerId, Time
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from elefrac_admin.wording import counted
from matchmaking.corrections import deciding
from ratings.core.reports import PlayerReport
from ratings.core.rules import PUBLISHED
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import CarriedRating, Correction, Generation
from ratings.players.identities import erased_accounts, known_keys, known_people, stored_ids
from ratings.players.news import PlayerNews

LARGEST = 1e9
# A rating further than this from the centre means that the centre or the scale is wrong.
FURTHEST_FROM_CENTRE = 10_000

RATINGS_FILE = Layout(
    "ratings",
    (
        PlayerId("player_id", required=True, also_called=("user_id", "id", "player", "discord_id")),
        Number(
            "rating",
            -LARGEST,
            LARGEST,
            whole=False,
            required=True,
            may_be_empty=True,
            also_called=("elo", "mmr", "mu"),
        ),
        Number("rd", 0, LARGEST, whole=False, also_called=("deviation", "sigma")),
        Time("as_of"),
        Name("player_name", stand_ins=("nick",), also_called=("name",)),
        Id("channel_id"),
    ),
    introduces_players=True,
)


class Conversion(NamedTuple):
    centre: float
    scale: float = 1.0
    # The time of the rows that have none of their own.
    as_of: datetime | None = None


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
    file = TableFile(source, RATINGS_FILE, stored_ids=stored_ids)
    carried, unrated = _read(file, source.channels, conversion)
    new = _not_in_force(carried)
    notes = [f"Skipped {counted(unrated, 'row')} with no rating."] if unrated else []
    summary = (
        f"{counted(len(carried), 'rating')}: {len(new):,} new, {len(carried) - len(new):,} already carried."
    )
    if not new:
        return Report(summary, notes + file.notes(), {"movers": []})

    reason = f"Their {conversion.centre:g} is our {PUBLISHED.centre:g}, at a scale of {conversion.scale:g}."
    correction, live_basis = Correction(kind=Correction.Kind.CARRY, reason=reason), Generation.live().basis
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
    PlayerNews([PlayerReport(row.player_id, row.player_name) for row in carried]).store()
    accounts = known_keys(row.player_id for row in carried)
    rows = [(correction.pk, accounts[row.player_id], row.at, row.rating, row.rd) for row in carried]
    insert_rows(CarriedRating, ("correction", "player", "at", "rating", "rd"), rows)
