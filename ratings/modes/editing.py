"""Changes what the Settings page shows, and finds a mode by any spelling."""

from collections import ChainMap
from collections.abc import Container, Iterable, Mapping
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
from ratings.models import AddedMode, Generation, IsLive, Match, MatchImport, added_modes
from ratings.modes.erased_labels import ErasedModeKeys, StandIns
from ratings.modes.uses import is_used

MAX_NAME_LENGTH = 100
# A site that has more keeps them, but cannot add any.
MAX_ADDED_MODES = 100
_THE_GAMES = {folded(spelling): mode for spelling, mode in MODE_SPELLINGS.items()}


def mode_spellings(planned: Iterable[AddedMode] = ()) -> Mapping[str, str]:
    """Maps every key, name and past name, folded, to its key. `planned` modes are not stored yet.

    An erased spelling gives the old key, which fingerprints hold, until `erasure.arrivals` replaces it.
    """
    added = [*added_modes().values(), *planned]
    present = {folded(spelling): mode.key for mode in added for spelling in mode.spellings}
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
    taken: ChainMap[str, str] = ChainMap({}, mode_spellings())  # type: ignore[arg-type]
    undone = _of_undone_imports()
    for written in names:
        name = _valid_name(written)
        if folded(name) in taken:
            continue
        _require_room_for(len(planned) + 1)
        # A mode that went with an undone import comes back under its key, which that import's matches hold.
        if earlier := undone.get(folded(name)):
            mode = AddedMode(key=earlier.key, name=name, past_names=_names_besides(name, earlier))
        else:
            mode = AddedMode(key=_free_key(name, taken, undone), name=name)
        planned.append(mode)
        taken.update(dict.fromkeys(map(folded, mode.spellings), mode.key))
    return planned


def add_mode(actor: Actor, name: str, *, is_balanced: bool = True, is_rated: bool = True) -> AddedMode:
    """Adding the same mode again changes nothing."""
    with ratings_lock():
        for mode in plan_modes([name]):
            mode.is_balanced, mode.is_rated = is_balanced, is_rated
            _store(mode, None)
            audit(actor, "Added a mode", detail=f"{mode} ({mode.key})")
            return mode
        same = AddedMode.objects.filter(key=require_mode(name), is_balanced=is_balanced, is_rated=is_rated)
        if stored := same.first():
            same.update(imported_by=None)  # It is now the admin's, and outlasts the import that added it.
            return stored
    raise Refusal(f"There is a mode called {name} already.")


def store_planned_modes(planned: Iterable[AddedMode], source: MatchImport | None) -> list[AddedMode]:
    """Returns those that were still new. Hold `ratings_lock`."""
    spellings, new = mode_spellings(), []
    for mode in planned:
        key = spellings.get(folded(mode.name)) or spellings.get(folded(mode.key))
        if key is None:
            new.append(mode)
        elif key != mode.key:
            raise Refusal(f"A mode like {mode} has been added meanwhile, so nothing was done. Try again.")
    for mode in new:
        _require_room_for(1)
        _store(mode, source)
    return new


def edit_mode(actor: Actor, mode: AddedMode, name: str, *, is_in_menus: bool) -> None:
    with ratings_lock():
        mode, name, changes = _as_stored(mode), _valid_name(name), []
        if name != mode.name:
            if mode_spellings().get(folded(name), mode.key) != mode.key:
                raise Refusal(f"Files and servers already use {name} for another mode.")
            if folded(name) in _of_undone_imports():
                raise Refusal(f"An import that was undone has a mode called {name}, and may be put back.")
            changes.append(f"renamed to {name}")
        if is_in_menus != mode.is_in_menus:
            changes.append("shown in menus" if is_in_menus else "hidden from menus")
        if changes:
            audit(actor, "Changed a mode", detail=f"{mode}: {', '.join(changes)}")
            mode.past_names, mode.name, mode.is_in_menus = _names_besides(name, mode), name, is_in_menus
            mode.save()


def delete_mode(actor: Actor, mode: AddedMode) -> None:
    with ratings_lock():
        mode = _as_stored(mode)
        if is_used(mode):
            raise Refusal(f"{mode} is in use, so it cannot be deleted. You can hide it instead.")
        audit(actor, "Deleted a mode", detail=f"{mode} ({mode.key})")
        mode.delete()


def _valid_name(written: str) -> str:
    name = tidy_name(written.strip())
    if not folded(name) or len(name) > MAX_NAME_LENGTH:
        raise Refusal(f"A mode's name needs a letter or a digit, and at most {MAX_NAME_LENGTH} characters.")
    return name


def _names_besides(name: str, mode: AddedMode) -> list[str]:
    return [other for other in (*mode.past_names, mode.name) if folded(other) != folded(name)]


def _free_key(name: str, *taken: Container[str]) -> str:
    stem = slugify(name, allow_unicode=True).replace("-", "_") or folded(name)
    endings = ("" if number == 1 else f"_{number}" for number in count(1))
    keys = (stem[: MAX_MODE_KEY - len(ending)].rstrip("_") + ending for ending in endings)
    return next(key for key in keys if not any(folded(key) in spellings for spellings in taken))


def _of_undone_imports() -> dict[str, AddedMode]:
    """Gives these modes by each of their spellings, folded."""
    undone = AddedMode.objects.exclude(IsLive("imported_by"))
    return {folded(spelling): mode for mode in undone for spelling in mode.spellings}


def _require_room_for(new: int) -> None:
    present = AddedMode.objects.filter(IsLive("imported_by")).count()
    if present + new > MAX_ADDED_MODES:
        raise Refusal(
            f"A site can add at most {MAX_ADDED_MODES} modes. This one has {present:,}, and this would take "
            "it past the limit. Delete unused modes on the Settings page or, in an import, read several of "
            "its queues or modes as one with --value THEIRS=OURS."
        )


def _store(mode: AddedMode, source: MatchImport | None) -> None:
    """It takes the row of an undone import's mode, if that has its key."""
    mode.pk = AddedMode.objects.filter(key=mode.key).values_list("pk", flat=True).first()
    mode.imported_by = source
    mode.save()


def _as_stored(mode: AddedMode) -> AddedMode:
    if stored := AddedMode.objects.filter(IsLive("imported_by"), pk=mode.pk).first():
        return stored
    raise Refusal(f"{mode} is no longer one of the site's modes.")


@transaction.atomic
def change_site(
    actor: Actor,
    name: str,
    stat_words: dict[str, str],
    *,
    hidden_methods: list[str],
    shown_methods: list[str],
) -> None:
    site = Site.objects.first() or Site()
    site.name, site.stat_words = name, stat_words
    site.hidden_methods, site.shown_methods = hidden_methods, shown_methods
    site.save()
    audit(actor, "Changed the site's settings", detail=", ".join([site.name, *site.words.values()]))


def set_balanced(actor: Actor, mode: AddedMode, is_balanced: bool) -> None:
    with ratings_lock():
        if AddedMode.objects.filter(pk=mode.pk, is_balanced=not is_balanced).update(is_balanced=is_balanced):
            audit(actor, "Changed a mode", detail=f"{mode}: {'balanced' if is_balanced else 'not balanced'}")


def set_rated(key: str, is_rated: bool, progress: Progress, *, preview: bool, basis: str | None) -> Report:
    live, mode = Generation.live(), added_modes().get(key)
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
