class Refusal(Exception):
    """A request that cannot be met. The message is for the person who made it, and nothing has changed."""


class Conflict(Refusal):
    """The request contradicts what is stored."""


class NotFound(Refusal):
    """The request names something that is not stored."""


class Forbidden(Refusal):
    """The player on whose behalf the request is made may not do this."""
