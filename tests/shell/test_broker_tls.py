"""A `rediss://` broker, against a Redis of the test's own with a self-signed certificate."""

import runpy
from importlib.util import find_spec

import pytest
from celery import Celery
from kombu.exceptions import OperationalError

from tests.support.certificates import make_certificate
from tests.support.faults.servers import Redis


class TlsRedis(Redis):
    def command(self):
        tls = f"--tls-port {self.port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no"
        return [*super().command(), "--port", "0", *tls.split()]


@pytest.fixture(scope="module")
def redis():
    with TlsRedis() as server:
        make_certificate(server.folder)
        server.start()
        yield server


@pytest.fixture
def connect(redis, monkeypatch):
    def to(host, query=""):
        monkeypatch.setenv("CELERY_BROKER_URL", f"rediss://{host}:{redis.port}/0{query}")
        with Celery(set_as_current=False) as app:
            app.config_from_object(
                runpy.run_path(find_spec("elefrac_admin.settings").origin), namespace="CELERY"
            )
            with app.connection_for_write() as broker:
                return broker.default_channel.client.ping()

    return to


def test_a_certificate_that_nobody_vouches_for_is_refused(connect):
    with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
        connect("127.0.0.1")


@pytest.mark.parametrize("trusted_by", ["the system", "the address"])
def test_a_trusted_certificate_is_good_only_for_its_own_host(connect, redis, monkeypatch, trusted_by):
    query = f"?ssl_ca_certs={redis.folder / 'cert.pem'}" if trusted_by == "the address" else ""
    if not query:
        monkeypatch.setenv("SSL_CERT_FILE", str(redis.folder / "cert.pem"))
    assert connect("127.0.0.1", query)
    with pytest.raises(OperationalError, match="Hostname mismatch"):
        connect("localhost", query)


def test_the_address_can_turn_the_check_off(connect):
    assert connect("127.0.0.1", "?ssl_cert_reqs=none")
