import socket
from types import SimpleNamespace

import pytest

from elefrac_admin.errors import Refusal
from elefrac_admin.web.server import run_site


@pytest.mark.parametrize(("system", "reuses"), [("posix", True), ("nt", False)])
def test_a_port_in_use_is_refused_and_windows_is_not_asked_to_share_it(monkeypatch, settings, system, reuses):
    """Elsewhere, SO_REUSEADDR only lets a restart take the port at once."""
    asked = []

    class Watched(socket.socket):
        def bind(self, address):
            asked.append(bool(self.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)))
            super().bind(address)

    settings.ALLOWED_HOSTS = []
    with socket.create_server(("127.0.0.1", 0)) as first:
        monkeypatch.setattr(socket, "socket", Watched)
        monkeypatch.setattr(socket, "os", SimpleNamespace(name=system))
        with pytest.raises(Refusal, match="Try another --port"):
            run_site("127.0.0.1", first.getsockname()[1], print)
    assert asked == [reuses]
