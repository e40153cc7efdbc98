"""The ledger tells the features that derive rows of their own from history. It expects no answer."""

from django.dispatch import Signal

# Sent with `generation` and `rated`, a batch, inside the transaction that stores it. A receiver may add
# `MatchRow`s of its own; they are deleted along with the rest whenever the match is rated again.
history_changed = Signal()

# Sent under `ratings_lock` whenever the ratings follow a change. `most_rows` is as many as the caller can
# wait for, or `None`. A receiver that has more to do queues a replay, and gives `reason` for it.
catching_up = Signal()

# Sent under `ratings_lock` when the facts of some matches have changed. `match_ids` can be read once.
matches_changed = Signal()
