from django.dispatch import Signal

# Sent under `ratings_lock`, with the keys of the `people` who have just been given a place in a game.
players_entered = Signal()
