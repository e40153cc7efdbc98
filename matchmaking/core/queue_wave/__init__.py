"""Turns a whole queue into lobbies when a timer fires, as Smite's matchmaker does.

1. Set aside the tickets that cannot take part, such as those that did not accept (`seat`).
2. Fill as many lobbies as the party sizes allow. The last to queue wait (`seat`).
3. Give each party its members' mean level and rating, less a handicap for low levels (`Ticket`).
4. Match each level band by itself, lowest first. Whoever is left over joins the next (`share_out`).
5. Within a band, set like shapes against each other, large parties first (`choose_lobbies`).
6. Fill the lobbies from the highest rating down (`fill`).
7. Split each lobby into the closest rating sums, with mirrored shapes if it can be (`decide_sides`).

`forming.form_wave` takes these steps in turn.

Shapes are chosen from the number of parties of each size, so a longer queue does not make the choice harder.
"""

from matchmaking.core.queue_wave.forming import FormedLobby, FormedWave, form_wave
from matchmaking.core.queue_wave.rules import PUBLISHED_WAVES, Band, WaveRules
from matchmaking.core.queue_wave.tickets import Entrant, Ticket, Wait

__all__ = [
    "PUBLISHED_WAVES",
    "Band",
    "Entrant",
    "FormedLobby",
    "FormedWave",
    "Ticket",
    "Wait",
    "WaveRules",
    "form_wave",
]
