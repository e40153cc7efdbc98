"""A site that has run a migration never runs it again, so a released one must stay as it is."""

import hashlib
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Format 2 has all of format 1's migrations, unchanged.
DIGESTS = Path(__file__).parent / "format_2/migrations.sha256"


def digest_of(path):
    """It reads the file as text, because Git may give it other line ends on Windows."""
    return hashlib.sha256(path.read_text(encoding="utf-8").encode()).hexdigest()


def test_no_released_migration_has_changed():
    released = {path: digest for digest, path in map(str.split, DIGESTS.read_text().splitlines())}
    assert len(released) == 22
    assert {path: digest_of(ROOT / path) for path in released} == released
