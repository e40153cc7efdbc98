class Refusal(Exception):
    """A request that cannot be met. The message is for the person who made it, and nothing has changed."""
