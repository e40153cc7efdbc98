import shutil
import subprocess

from tests.support.sites import absent


def make_certificate(folder):
    """Writes `cert.pem` and `key.pem`, self-signed for 127.0.0.1."""
    if not shutil.which("openssl"):
        absent("openssl", "install it")
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
