"""Knows a sheet again: which stored matches are its rows, and whom its names meant."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from more_itertools import map_reduce

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.tablefile.values import word_of
from matchmaking.core.sheet_rows import PREFIX, Digests, Seats, SheetRow, StoredRow, stem_of
from matchmaking.core.sheet_versions import is_later_version
from matchmaking.models import KnownName, KnownRow
from ratings.matches.storing import stored_matches
from ratings.models import IsLive, Match, Participant, PlayerName
from ratings.players.identities import known_keys

_NAMED = "named-"
_MATCH_FIELDS = ("external_id", "played_at", "fingerprint", "has_result")


def digest(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8], signed=True)


def sheet_key(header_digest: str, mode: str | None, name: str | None) -> str:
    known_by = word_of(name) if name else (header_digest, str(mode or ""))
    return (_NAMED if name else "") + hashlib.sha256(repr(known_by).encode()).hexdigest()[:32]


class SheetMemory:
    def __init__(self, key: str, rows: Sequence[Digests], *, is_undated: bool) -> None:
        """`rows` are the sheet's, oldest first."""
        self._key, is_named = key, key.startswith(_NAMED)
        live = KnownRow.objects.filter(IsLive("match__imported_by")).order_by("match__played_at", "match")
        fields = ("sheet", *Digests._fields, *(f"match__{name}" for name in _MATCH_FIELDS), "stem")
        known: dict[str, dict[StoredRow, Digests]] = defaultdict(dict)
        for sheet, typed, reading, outcome, *match in live.values_list(*fields):
            known[sheet][StoredRow(*match)] = Digests(typed, reading, outcome)

        self._sheets = {key} | {
            sheet
            for sheet, own in known.items()
            if not (is_named and sheet.startswith(_NAMED))
            and is_later_version(list(own.values()), rows, is_undated=is_undated, is_named=is_named)
        }
        # This sheet's own record of a match comes last, so it counts.
        in_turn = sorted(self._sheets, key=lambda sheet: sheet == key)
        by_id = {match.match_id: (match, row) for sheet in in_turn for match, row in known[sheet].items()}
        # This sheet's stored rows, oldest first, and those of the sheets that it may be another form of.
        self.rows = dict(sorted(by_id.values(), key=lambda pair: pair[0].played_at))
        self.others = [] if is_named else [own for sheet, own in known.items() if sheet not in self._sheets]

        generated = Match.objects.filter(external_id__regex=rf"^{PREFIX}[0-9]{{8}}-").order_by(
            "played_at", "pk"
        )
        recorded = {match.match_id: match for own in known.values() for match in own}
        # Every match with an id of our making, and those of them that no sheet is known to have.
        self.generated: list[StoredRow] = []
        self.unclaimed_modes: dict[StoredRow, str] = {}
        for *row, mode in generated.values_list(*_MATCH_FIELDS, "mode"):
            self.generated.append(recorded.get(row[0]) or StoredRow._make([*row, stem_of(row[0])]))
            if row[0] not in recorded:
                self.unclaimed_modes[self.generated[-1]] = mode

    def candidates(self) -> list[StoredRow]:
        """Returns the matches that may be this sheet's rows, oldest first."""
        return sorted([*self.rows, *self.unclaimed_modes], key=lambda match: match.played_at)

    def meanings(self) -> dict[int, str]:
        """Returns, for the digest of each name, the id of the player that it first meant."""
        accounts = _accounts_in(match.match_id for match in self.rows)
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
            match.pk: (*row.digests, row.stem)
            for row in rows
            if (match := matches.get(row.report.match_id))
            and (row.stored or match.played_at == row.report.played_at)
        }
        known = KnownRow.objects.filter(sheet=self._key)
        for key, *as_stored in known.values_list("match", *Digests._fields, "stem"):
            if current.get(key) == tuple(as_stored):
                del current[key]
        known.filter(match__among=current).delete()
        new_rows = ((self._key, key, *row) for key, row in current.items())
        insert_rows(KnownRow, ("sheet", "match", *Digests._fields, "stem"), new_rows)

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
