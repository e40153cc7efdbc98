from elefrac_admin.errors import Refusal

SHOWN = 10
# Reading stops here, so that a wrong file of any size is refused quickly.
COLLECTED = 100
MOST_LEFT_OUT = 20_000


class Problems:
    """What is wrong with a file, row by row."""

    def __init__(self, file_name: str, *, skip_bad: bool = False, advice: str = "") -> None:
        """With `skip_bad`, problems are only collected. Whoever reads the rows must leave those out."""
        self._file_name, self.skip_bad, self._advice = file_name, skip_bad, advice
        self.found: list[tuple[int, str]] = []

    def add(self, row: int, column: str, value: object, problem: str) -> None:
        shown = "empty" if value is None else repr(str(value)[:60])
        self.add_for_row(row, f", column {column}, {shown}: {problem}")

    def add_for_row(self, row: int, remark: str) -> None:
        self.found.append((row, f"Row {row}{remark}."))
        if len(self.found) >= MOST_LEFT_OUT:
            self.skip_bad = False
        if len(self.found) >= COLLECTED:
            self.refuse_if_any()

    def refuse_if_any(self) -> None:
        count = len(self.found)
        if not count or self.skip_bad:
            return
        amount = "1 error" if count == 1 else f"{count}{' or more' if count >= COLLECTED else ''} errors"
        lines = [f"{self._file_name} has {amount}, so none of it was used."]
        lines += [line for _, line in sorted(self.found)[:SHOWN]]
        if count > SHOWN:
            lines.append(f"The first {SHOWN} are shown.")
        raise Refusal("\n".join([*lines, self._advice]).strip())


class Unheeded(Problems):
    """Ignores problems, for a second reading of rows whose problems are collected elsewhere."""

    def __init__(self) -> None:
        super().__init__("")

    def add_for_row(self, row: int, remark: str) -> None:
        pass
