from elefrac_admin.errors import Refusal

SHOWN = 10
# Reading stops here, so that a wrong file of any size is refused quickly.
COLLECTED = 100


class Problems:
    """What is wrong with a file, row by row."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self._found: list[tuple[int, str]] = []

    def add(self, row: int, column: str, value: object, problem: str) -> None:
        shown = "empty" if value is None else repr(str(value)[:60])
        self.add_for_row(row, f", column {column}, {shown}: {problem}")

    def add_for_row(self, row: int, remark: str) -> None:
        self._found.append((row, f"Row {row}{remark}."))
        if len(self._found) >= COLLECTED:
            self.refuse_if_any()

    def refuse_if_any(self) -> None:
        count = len(self._found)
        if not count:
            return
        amount = "1 error" if count == 1 else f"{count}{' or more' if count >= COLLECTED else ''} errors"
        heading = f"{self._file_name} has {amount}, so none of it was used."
        more = [f"The first {SHOWN} are shown."] if count > SHOWN else []
        raise Refusal("\n".join([heading, *(line for _, line in sorted(self._found)[:SHOWN]), *more]))


class Unheeded(Problems):
    """It serves a second reading of rows whose problems are collected elsewhere."""

    def __init__(self) -> None:
        super().__init__("")

    def add_for_row(self, row: int, remark: str) -> None:
        pass
