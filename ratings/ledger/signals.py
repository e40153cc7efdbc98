from django.dispatch import Signal

# Sent with `generation` and `rated`, a batch, inside the transaction that stores it. A receiver may add
# `MatchRow`s of its own; they are deleted along with the rest whenever the match is rated again.
history_changed = Signal()

# These two are for the app that knows every place where a name can be. The first is sent with `correction`
# and `may_take_long`, and a receiver returns the key of each mention that an admin can spare. The second is
# sent with `correction` and `spared`, inside the transaction of the erasure.
previewing_erasure = Signal()
erasing = Signal()

# Sent with `player` by their page. A receiver returns a sentence and an address for anything odd about them.
showing_player = Signal()
