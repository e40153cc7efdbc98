from typing import Any

# A silent client is dropped after about a minute. The usual default is over two hours.
_SETTINGS = {
    "tcp_keepalives_idle": 30,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 3,
}


def notice_lost_machines(connection: Any, **kwargs: Any) -> None:
    """A machine that loses power closes no connection, so PostgreSQL would go on holding its locks."""
    if connection.vendor == "postgresql":
        connection.connection.execute("; ".join(f"SET {name} = {value}" for name, value in _SETTINGS.items()))
