from django.dispatch import Signal

# Sent with `generation` and `rated`, a batch, inside the transaction that stores it. A receiver may add
# `MatchRow`s of its own; they are deleted along with the rest whenever the match is rated again.
history_changed = Signal()

# These two are for the app that knows every place where a name can be. The first is sent with `correction`
# and `may_take_long`, and a receiver returns the key of each mention that an admin can spare. The second is
# sent with `correction` and `spared`, inside the transaction of the erasure.
previewing_erasure = Signal()
erasing = Signal()

# Sent with `source`, an import that is about to be undone, and the `matches` that it added or changed. A
# receiver returns sentences on what that touches, and may clear the `imported_by` of matches that must stay.
withdrawing = Signal()

# Sent with `player` by their page. A receiver returns a sentence and an address for anything odd about them.
showing_player = Signal()

# Sent by `verify`, inside its snapshot. A receiver returns a sentence for each fault in what it keeps.
verifying = Signal()
