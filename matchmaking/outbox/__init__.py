"""Messages for the staff webhook and for Discord. They are stored first, and sent outside any transaction.

Start at `delivering`. The features `alerts` and `discord` say what a message holds, and where it goes.
"""
