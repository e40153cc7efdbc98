import secrets
from pathlib import Path

from filelock import FileLock


def stored_secret_key(data_dir: Path) -> str:
    """Generates the key on first use. The lock keeps two first uses from each making their own."""
    path = data_dir / "secret-key"
    with FileLock(data_dir / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
