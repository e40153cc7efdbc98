"""Changes what the Settings page shows, and finds a mode by any spelling."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from itertools import count

from django.db import transaction
from django.utils.text import slugify
from more_itertools import consume

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.models import Site
from elefrac_admin.names import tidy_name
from elefrac_admin.previews import basis_of, require_basis
from elefrac_admin.tablefile.values import folded
from ratings.core.labels import LabelKind
from ratings.core.records import MAX_MODE_KEY, MODE_SPELLINGS
from ratings.ledger.changes import Touched, mark_stale
from ratings.ledger.comparison import compare_with_live
from ratings.ledger.full_replay import FullReplay
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import AddedMode, Generation, Match, added_modes
from ratings.modes.erased_labels import ErasedModeKeys, StandIns

MAX_NAME_LENGTH = 100
_THE_GAMES = {folded(spelling): mode for spelling, mode in MODE_SPELLINGS.items()}


def mode_spellings(planned: Iterable[AddedMode] = ()) -> Mapping[str, str]:
    """Maps every key and name, folded, to its key. `planned` modes are not stored yet.

    An erased spelling gives the old key, which fingerprints hold, until `erasure.arrivals` replaces it.
    """
    added = [*added_modes().values(), *planned]
    present = {folded(spelling): mode.key for mode in added for spelling in (mode.key, mode.name)}
    return ChainMap(present | _THE_GAMES, ErasedModeKeys())  # type: ignore[arg-type]


def find_mode(written: object) -> str | None:
    if mode := _THE_GAMES.get(folded(written)):
        return mode
    key = mode_spellings().get(folded(written))
    return key and StandIns.stored().relabel(LabelKind.MODE, key)


def require_mode(written: str) -> str:
    if key := find_mode(written):
        return key
    raise Refusal(f"There is no mode called {written!r}. Add it with add_mode, or on the Settings page.")


def plan_modes(names: Iterable[str]) -> list[AddedMode]:
    """Returns an unsaved mode for each of these names that is new."""
    planned: list[AddedMode] = []
    for written in names:
        name, taken = tidy_name(written.strip()), mode_spellings(planned)
        if not folded(name) or len(name) > MAX_NAME_LENGTH:
            raise Refusal(
                f"A mode's name needs a letter or a digit, and at most {MAX_NAME_LENGTH} characters."
            )
        if folded(name) not in taken:
            stem = slugify(name, allow_unicode=True).replace("-", "_") or folded(name)
            endings = ("" if number == 1 else f"_{number}" for number in count(1))
            keys = (stem[: MAX_MODE_KEY - len(ending)].rstrip("_") + ending for ending in endings)
            planned.append(AddedMode(key=next(key for key in keys if folded(key) not in taken), name=name))
    return planned


def add_mode(actor: Actor, name: str, *, is_balanced: bool = True, is_rated: bool = True) -> AddedMode:
    """Adding the same mode again changes nothing."""
    with ratings_lock():
        for mode in plan_modes([name]):
            mode.is_balanced, mode.is_rated = is_balanced, is_rated
            mode.save()
            audit(actor, "Added a mode", detail=f"{mode} ({mode.key})")
            return mode
        same = AddedMode.objects.filter(key=require_mode(name), is_balanced=is_balanced, is_rated=is_rated)
        if stored := same.first():
            return stored
    raise Refusal(f"There is a mode called {name} already.")


def store_planned_modes(planned: Iterable[AddedMode]) -> None:
    """Hold `ratings_lock`."""
    for mode in planned:
        key = find_mode(mode.name) or find_mode(mode.key)
        if key is None:
            mode.save()
        elif key != mode.key:
            raise Refusal(f"A mode like {mode} has been added meanwhile, so nothing was done. Try again.")


@transaction.atomic
def change_site(actor: Actor, name: str, stat_words: dict[str, str], hidden_methods: list[str]) -> None:
    site = Site.objects.first() or Site()
    site.name, site.stat_words, site.hidden_methods = name, stat_words, hidden_methods
    site.save()
    audit(actor, "Changed the site's settings", detail=", ".join([site.name, *site.words.values()]))


def set_balanced(actor: Actor, mode: AddedMode, is_balanced: bool) -> None:
    with ratings_lock():
        if AddedMode.objects.filter(pk=mode.pk, is_balanced=not is_balanced).update(is_balanced=is_balanced):
            audit(actor, "Changed a mode", detail=f"{mode}: {'balanced' if is_balanced else 'not balanced'}")


def set_rated(key: str, is_rated: bool, progress: Progress, *, preview: bool, basis: str | None) -> Report:
    live, mode = Generation.live(), AddedMode.objects.filter(key=key).first()
    if mode is None:
        raise Refusal("Only a mode that was added here can be changed.")
    history = FullReplay(live.rules, live.cutover, as_if_rated={key: is_rated})
    consume(history.batches(progress))
    report = compare_with_live(history, _basis(live)).report(preview=preview)
    verb = "would be" if preview else "is now"
    report.notes.insert(0, f"{mode} {verb} {'rated' if is_rated else 'unrated'}.")
    if preview:
        return report
    with ratings_lock():
        require_basis(basis, _basis(Generation.live()))
        if AddedMode.objects.filter(key=key, is_rated=not is_rated).update(is_rated=is_rated):
            matches = Match.objects.filter(mode=key)
            touched = Touched(matches=list(matches.values_list("pk", flat=True)))
            touched.reach_players_of(matches)
            mark_stale(touched)
        record_outcome(report)
    rate_waiting_changes(progress)
    return report


def _basis(live: Generation) -> str:
    return basis_of(
        live.basis, list(AddedMode.objects.filter(is_rated=False).order_by("key").values_list("key"))
    )
