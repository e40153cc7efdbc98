import os
import secrets
from pathlib import Path

from filelock import FileLock


def stored_secret_key(data_dir: Path) -> str:
    """Generates the key on first use. The lock keeps two first uses from each making their own."""
    path = data_dir / "secret-key"
    if not os.access(data_dir, os.W_OK):  # a backup can still be made, and it signs nothing
        return _read(path) or secrets.token_urlsafe(50)
    with FileLock(data_dir / "secret-key.lock"):
        if not _read(path):
            path.write_text(secrets.token_urlsafe(50))
        return _read(path)


def _read(path: Path) -> str:
    return path.read_text() if path.exists() else ""
