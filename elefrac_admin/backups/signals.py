from django.dispatch import Signal

# Sent with `backup`, the database alias of a scratch copy of the backup, while the site is still as it was.
# A receiver withdraws there the access that the site has withdrawn, and returns notes for the operator.
restoring = Signal()

# Sent in the same way, but first, so that no other receiver reads or reports a name that has been erased.
# A receiver erases there what the site has erased, and returns notes for the operator.
cleaning_backup = Signal()
