"""Brings together the rows that share a key, in a file of any order and any size."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from more_itertools import map_reduce

from elefrac_admin.tablefile.reader import Block

KEYS_PER_BLOCK = 2000
MOST_BYTES_IN_MEMORY = 50 << 20


class Regrouped:
    """Blocks that each hold all the rows of some keys. They wait on disk, and can be read many times."""

    def __init__(self, blocks: Iterable[Block], key: str) -> None:
        self._store = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY, dir=str(settings.DATA_DIR))  # noqa: SIM115
        self._offsets: dict[int, list[int]] = defaultdict(list)
        homes: dict[Any, int] = {}
        for block in blocks:
            keys = block.columns[key]
            bound_for = {homes.setdefault(one, len(homes) // KEYS_PER_BLOCK) for one in dict.fromkeys(keys)}
            if len(bound_for) == 1:
                self._keep(bound_for.pop(), block)
                continue
            for home, rows in map_reduce(range(len(keys)), list(map(homes.get, keys)).__getitem__).items():
                columns = {
                    name: list(map(values.__getitem__, rows)) for name, values in block.columns.items()
                }
                self._keep(home, Block([block.numbers[row] for row in rows], columns))
        self.keys = len(homes)

    def __iter__(self) -> Iterator[Block]:
        for offsets in self._offsets.values():
            parts = list(map(self._fetch, offsets))
            columns = {name: _joined(part.columns[name] for part in parts) for name in parts[0].columns}
            yield Block(_joined(part.numbers for part in parts), columns)

    def close(self) -> None:
        self._store.close()

    def _keep(self, home: Any, block: Block) -> None:
        self._offsets[home].append(self._store.tell())
        pickle.dump(block, self._store)

    def _fetch(self, offset: int) -> Block:
        self._store.seek(offset)
        return pickle.load(self._store)


def _joined(parts: Iterable[Iterable[Any]]) -> list[Any]:
    return list(chain.from_iterable(parts))
