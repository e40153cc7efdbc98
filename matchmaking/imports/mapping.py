"""What a file's columns and words are taken to mean. The mapping page and `--guess` both start from it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from more_itertools import duplicates_everseen, map_reduce

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.layout import Choice
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.values import folded, word_of
from matchmaking.core.scores import read_final_score
from matchmaking.imports.guessing.words import guess_result, guess_side, guess_winner, words_in
from matchmaking.imports.layouts import (
    PLAYER_ROWS,
    SHEET,
    names_in,
    shape_with,
    side_columns,
    with_modes,
    with_side_words,
)
from ratings.modes.editing import mode_spellings

# What a word may mean, besides one of ours or an empty cell.
AS_WRITTEN, NEW_MODE = "(as written)", "(new)"
# A column of winners with more unknown words than this holds names.
MOST_WORDS_FOR_WINNERS = 3
_TELL_WHO_WON = {"winner", "winners", "team_1_score", "final_score", "result", "margin", "opponent_score"}


class Word(NamedTuple):
    column: str
    title: str
    written: str
    proposed: str


def references_in(survey: dict[str, Any]) -> list[str]:
    """A survey that an earlier version stored has only titles."""
    return survey.get("references", survey["titles"])


def proposed_columns(source: Source, survey: dict[str, Any]) -> list[str]:
    """Returns our name for each of the file's columns. What the source has mapped already comes first."""
    given = [(ours, theirs) for ours, theirs in source.columns]
    kept = [pair for pair in survey["proposed"] if not given or folded(pair[0]) == folded(pair[1])]
    proposed = {word_of(theirs): ours for ours, theirs in kept + given if theirs}
    names = zip(references_in(survey), survey["titles"], strict=True)
    return [
        proposed.get(word_of(reference)) or proposed.get(word_of(title), "") for reference, title in names
    ]


class Mapping:
    def __init__(self, source: Source, survey: dict[str, Any], columns: Sequence[str]) -> None:
        """`columns` has our name for each of the file's, or nothing for one that is ignored."""
        self._source, self._survey, self._columns = source, survey, columns
        self._positions = map_reduce((at for at, ours in enumerate(columns) if ours), columns.__getitem__)
        self.shape = shape_with(self._positions) or PLAYER_ROWS
        self._layout = with_modes(self.shape, [], has_default=True)
        self._sides = [self._titles(side) for side in side_columns(self.shape)]
        if self.shape is SHEET:
            self._layout = with_side_words(self._layout, self._sides)

    def has(self, ours: str) -> bool:
        return ours in self._positions

    def check(self, *, in_order: bool) -> None:
        if stray := sorted(self._positions.keys() - names_in(self._layout)):
            raise Refusal(f"A {self.shape.name} file has no {stray[0]}. Choose another column.")
        missing = [name for name in self._layout.required if not self.has(name)]
        if others := [name for name in missing if name != "played_at"]:
            raise Refusal(f"Say which column holds {', '.join(others)}.")
        if missing and not in_order:
            raise Refusal("Say which column holds played_at, or that the rows have no dates (--in-order).")
        may_repeat = {column.name for column in self._layout.columns if column.may_repeat}
        if twice := set(duplicates_everseen(filter(None, self._columns))) - may_repeat:
            raise Refusal(f"Only one column can be {min(twice)}.")

    def words(self) -> Iterator[Word]:
        """Gives each word that needs a meaning."""
        earlier = {word_of(theirs): ours for theirs, ours in self._source.values}
        for column in self._layout.columns:
            if not isinstance(column, Choice) or not self.has(column.name):
                continue
            at = self._positions[column.name][0]
            written = self._survey["words"][at]
            spellings = {word_of(word): word for word in reversed(written) if not column.means_unknown(word)}
            words = list(reversed(spellings.values()))
            unknown = [word for word in words if not column.knows(word)]
            # Where the sides are 0 and 1, their 1 may not be ours either.
            for word in words if column.name in ("team", "winner") and "0" in unknown else unknown:
                guess = earlier.get(word_of(word), self._guess(column.name, word, words))
                speaks_for_itself = len(unknown) > MOST_WORDS_FOR_WINNERS or read_final_score(word)
                if guess is not None or column.name != "winner" or not speaks_for_itself:
                    title = self._survey["titles"][at]
                    yield Word(column.name, title, word, AS_WRITTEN if guess is None else guess)

    def as_source(self, meanings: Sequence[tuple[str, str]], mode: str, *, is_new_mode: bool) -> Source:
        references = references_in(self._survey)
        columns = [
            (ours, theirs)
            for ours, theirs in zip(self._columns, references, strict=True)
            if ours and (folded(ours) != folded(theirs) or len(self._positions[ours]) > 1)
        ]
        # A title that we would read by ourselves has to be switched off.
        titles = zip(self._columns, self._survey["titles"], strict=True)
        ignored = {folded(title) for ours, title in titles if not ours}
        columns += [
            (column.name, "")
            for column in self._layout.columns
            if not self.has(column.name)
            and ignored.intersection(map(folded, (column.name, *column.stand_ins)))
        ]
        return self._source._replace(
            columns=columns,
            values=[(word, ours) for word, ours in meanings if ours not in (AS_WRITTEN, NEW_MODE)],
            mode=mode,
            new_modes=[word for word, ours in meanings if ours == NEW_MODE] + [mode] * is_new_mode,
        )

    def _titles(self, ours: str) -> list[str]:
        return [self._survey["titles"][at] for at in self._positions.get(ours, ())]

    def _guess(self, column: str, word: str, words: list[str]) -> str | None:
        if column == "mode":
            return NEW_MODE
        if column == "team":
            return guess_side(word, words)
        if column == "result":
            return guess_result(word)
        if word_of(word) in self._survey.get("players_called_like_results", ()):
            return None
        initials = [titles[0][:1].casefold() for titles in self._sides if titles]
        if initials.count(word.casefold()) == 1 and "l" not in map(str.casefold, words):
            return str(initials.index(word.casefold()) + 1)
        first, second = (set().union(*map(words_in, titles)) for titles in self._sides)
        own = words_in(self._titles(column)[0])
        return guess_winner(
            word, words, 1 if own & (first - second) else 2 if own & (second - first) else None
        )


def as_guessed(source: Source, survey: dict[str, Any]) -> Source:
    """Takes the mapping that the page would propose. The source's own columns and words overrule it."""
    given = proposed_columns(source, survey) if source.columns else [""] * len(survey["titles"])
    settled = {folded(ours) for ours, _ in source.columns}
    guessed = proposed_columns(source._replace(columns=()), survey)
    if shape := shape_with(ours for ours, theirs in source.columns if theirs):
        guessed = [ours if ours in names_in(shape) else "" for ours in guessed]
    columns = [
        own or ("" if folded(ours) in settled else ours) for own, ours in zip(given, guessed, strict=True)
    ]
    mapping = Mapping(source, survey, columns)
    listed = f"Its columns are {', '.join(filter(None, survey['titles']))}."
    if not (mapping.has("player_id") and mapping.has("match_id")) and mapping.shape is PLAYER_ROWS:
        raise Refusal(f"It is not clear who played in {source.name}. {listed} Name the sides with --column.")
    if not _TELL_WHO_WON.intersection(columns):
        raise Refusal(f"It is not clear who won in {source.name}. {listed} Name the result with --column.")
    mapping.check(in_order=source.in_order)

    meanings = {pair[0]: pair[1] for pair in source.values}
    meanings |= {word.written: word.proposed for word in mapping.words()}
    is_new_mode = bool(source.mode) and folded(source.mode) not in mode_spellings([])
    read = mapping.as_source(list(meanings.items()), source.mode, is_new_mode=is_new_mode)
    return read._replace(new_modes=list(dict.fromkeys([*source.new_modes, *read.new_modes])))
