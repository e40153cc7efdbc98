"""Tests never see a real installation's variables: they have their own, and a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

for name in [
    name for name in os.environ if name.startswith("ELEFRAC_") and not name.startswith("ELEFRAC_TEST_")
]:
    del os.environ[name]
os.environ.pop("CELERY_BROKER_URL", None)
os.environ["DATABASE_URL"] = os.environ.get("ELEFRAC_TEST_DATABASE_URL", "")
os.environ["ELEFRAC_DATA_DIR"] = tempfile.mkdtemp(prefix="elefrac-tests-")
atexit.register(shutil.rmtree, os.environ["ELEFRAC_DATA_DIR"], ignore_errors=True)

from elefrac_admin.settings import *  # noqa: E402, F403
from elefrac_admin.settings import DATA_DIR, DATABASES  # noqa: E402

# On disk, because locking between connections is part of what is tested.
DATABASES["default"]["TEST"] = {
    "NAME": f"test_elefrac_{os.getpid()}" if os.environ["DATABASE_URL"] else str(DATA_DIR / "test.sqlite3")
}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
