from django.dispatch import Signal

# Sent with `generation` and `rated`, a batch, inside the transaction that stores it. A receiver may add
# `MatchRow`s of its own; they are deleted along with the rest whenever the match is rated again.
history_changed = Signal()

# Sent with `player`, inside the transaction of an erasure, for the app that knows every place a name can be.
erasing = Signal()

# Sent by `verify`, inside its snapshot. A receiver returns a sentence for each fault in what it keeps.
verifying = Signal()
