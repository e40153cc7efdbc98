"""Knows a sheet again: which stored matches are its rows, and whom its names meant."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from more_itertools import map_reduce

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.tablefile.values import word_of
from matchmaking.core.sheet_rows import PREFIX, Seats, SheetRow, StoredRow, stem_of
from matchmaking.models import KnownName, KnownRow
from ratings.matches.storing import stored_matches
from ratings.models import IsLive, Match, Participant, PlayerName
from ratings.players.identities import known_keys

# With fewer rows in common, and those read as another mode, two sheets are of two games.
ENOUGH_IN_COMMON = 3
_MATCH_FIELDS = ("external_id", "played_at", "fingerprint", "has_result")


def digest(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8], signed=True)


def sheet_key(header_digest: str, mode: str | None, name: str | None) -> str:
    known_by = word_of(name) if name else (header_digest, str(mode or ""))
    return hashlib.sha256(repr(known_by).encode()).hexdigest()


class SheetMemory:
    def __init__(self, key: str, rows: Collection[tuple[int, int]], *, is_named: bool) -> None:
        """`rows` has each row's digests of its cells and of their reading."""
        self._key = key
        live = KnownRow.objects.filter(IsLive("match__imported_by"))
        fields = ("sheet", "typed", "reading", *(f"match__{name}" for name in _MATCH_FIELDS), "stem")
        found = live.order_by("pk").values_list(*fields)
        known = [(sheet, typed, reading, StoredRow(*match)) for sheet, typed, reading, *match in found]
        self._sheets = {key, *_earlier_versions(known, rows, is_named=is_named)}
        own = {
            match.match_id: (typed, reading, match) for s, typed, reading, match in known if s in self._sheets
        }
        self.cells = {match: (typed, reading) for typed, reading, match in own.values()}

        generated = Match.objects.filter(external_id__regex=rf"^{PREFIX}[0-9]{{8}}-").order_by(
            "played_at", "pk"
        )
        recorded = {match.match_id: match for *_, match in known}
        # Every match with an id of our making, and those of them that no sheet is known to have.
        self.generated: list[StoredRow] = []
        self.unclaimed_modes: dict[StoredRow, str] = {}
        for *row, mode in generated.values_list(*_MATCH_FIELDS, "mode"):
            self.generated.append(recorded.get(row[0]) or StoredRow._make([*row, stem_of(row[0])]))
            if row[0] not in recorded:
                self.unclaimed_modes[self.generated[-1]] = mode

    def candidates(self) -> list[StoredRow]:
        """Returns the matches with ids of our making that may be this sheet's rows, oldest first."""
        own = {match.match_id: match for match in self.cells}
        return [
            own.get(m.match_id, m) for m in self.generated if m.match_id in own or m in self.unclaimed_modes
        ]

    def meanings(self) -> dict[int, str]:
        """Returns, for the digest of each name, the id of the player that it first meant."""
        accounts = _accounts_in(match.match_id for match in self.cells)
        names = KnownName.objects.filter(sheet__in=self._sheets, account_key__among=accounts).order_by("-pk")
        return {typed: accounts[key] for typed, key in names.values_list("typed", "account_key")}

    def former_names(self) -> dict[str, str]:
        """Nothing says whom the names meant in matches that no sheet has, but their players' names may."""
        accounts = _accounts_in(match.match_id for match in self.unclaimed_modes)
        names = PlayerName.objects.filter(player__among=accounts).values_list("name", "player")
        bearers = map_reduce(names, lambda row: word_of(row[0]), lambda row: accounts[row[1]], set)
        return {word: ids.pop() for word, ids in bearers.items() if len(ids) == 1}

    def remember(self, rows: Sequence[SheetRow], meanings: Mapping[int, str]) -> None:
        matches = stored_matches(row.report.match_id for row in rows)
        # A row that was held or left out has no match, or finds another game under its id.
        current = {
            match.pk: (row.typed, row.reading, row.stem)
            for row in rows
            if (match := matches.get(row.report.match_id))
            and (row.stored or match.played_at == row.report.played_at)
        }
        known = KnownRow.objects.filter(sheet=self._key)
        for key, *as_stored in known.values_list("match", "typed", "reading", "stem"):
            if current.get(key) == tuple(as_stored):
                del current[key]
        known.filter(match__among=current).delete()
        new_rows = ((self._key, key, *row) for key, row in current.items())
        insert_rows(KnownRow, ("sheet", "match", "typed", "reading", "stem"), new_rows)

        keys = known_keys(meanings.values())
        accounts = {typed: keys[player_id] for typed, player_id in meanings.items() if player_id in keys}
        KnownName.objects.filter(sheet=self._key, typed__among=accounts).delete()
        insert_rows(
            KnownName, ("sheet", "typed", "account_key"), ((self._key, *pair) for pair in accounts.items())
        )


def named_matches(match_ids: Collection[str]) -> dict[str, StoredRow]:
    rows = Match.objects.filter(external_id__among=match_ids).values_list(*_MATCH_FIELDS)
    return {row[0]: StoredRow._make([*row, ""]) for row in rows}


def seats_of(match_ids: Collection[str]) -> dict[str, Seats]:
    lines = Participant.objects.filter(match__external_id__among=match_ids)
    rows = lines.values_list("match__external_id", "account__external_id", "team")
    return map_reduce(rows, lambda row: row[0], lambda row: row[1:], frozenset)


def _accounts_in(match_ids: Iterable[str]) -> dict[int, str]:
    matches = Match.objects.filter(external_id__among=list(match_ids))
    lines = Participant.objects.filter(match__in=matches, account__isnull=False)
    return dict(lines.values_list("account", "account__external_id").distinct())


def _earlier_versions(
    known: list[tuple[str, int, int, StoredRow]], rows: Collection[tuple[int, int]], *, is_named: bool
) -> set[str]:
    """A sheet that has gained a column, a name or another mode still has most of its rows."""
    typed, readings = {row[0] for row in rows}, {row[1] for row in rows}
    sizes = Counter(sheet for sheet, *_ in known)
    read_alike = Counter(sheet for sheet, _, reading, _ in known if reading in readings)
    typed_alike = Counter(sheet for sheet, cells, _, _ in known if cells in typed and not is_named)
    return {
        sheet
        for sheet, size in sizes.items()
        if 2 * read_alike[sheet] > min(size, len(rows))
        or (2 * typed_alike[sheet] > min(size, len(rows)) and typed_alike[sheet] >= ENOUGH_IN_COMMON)
    }
