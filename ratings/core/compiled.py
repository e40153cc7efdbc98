"""A released name: the engine, compiled. The code is in `engine`."""

from datetime import datetime

from ratings.core.adjustments import Adjustments
from ratings.core.batches import Batch, RatedBatch
from ratings.core.catalogue import AnyRules
from ratings.core.engine import Engine
from ratings.core.replay import Replay
from ratings.core.seeding import Origins


class CompiledReplay:
    """Give it batches in order."""

    def __init__(
        self, rules: AnyRules, origins: Origins, cutover: datetime | None, adjustments: Adjustments
    ) -> None:
        self._engine, self._cutover = Engine(rules, origins, cutover, adjustments, compiled=True), cutover

    def play(self, batch: Batch) -> RatedBatch:
        return self._engine.play(batch)

    def finish(self) -> Replay:
        """Returns a `Replay` that has played the same matches."""
        engine = self._engine
        replay = Replay(engine.model.rules, engine.origins, self._cutover, adjustments=engine.adjustments)
        replay.first_rated_at = dict(engine.first_rated_at)
        replay.ends = {player: engine.ends_of(player) for player in engine.first_rated_at}
        return replay
