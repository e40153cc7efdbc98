import hashlib
from base64 import b64encode
from typing import Any

from django.db import DEFAULT_DB_ALIAS, migrations, transaction

PLAIN_LENGTH = 8


def hash_codes(apps: Any, editor: Any) -> None:
    """A hash is longer than a code, so running this again changes nothing."""
    database = editor.connection.alias
    app_keys = dict(
        apps.get_model("otp_totp", "TOTPDevice").objects.using(database).values_list("user", "key")
    )
    for code in apps.get_model("otp_static", "StaticToken").objects.using(database).select_related("device"):
        if len(code.token) == PLAIN_LENGTH:
            salt = app_keys.get(code.device.user_id, "").encode()
            digest = hashlib.scrypt(code.token.encode(), salt=salt, n=2**14, r=8, p=1, dklen=12)
            code.token = b64encode(digest).decode()
            code.save()


def drop_old_copies(apps: Any, editor: Any) -> None:
    """Both databases keep old rows in their files. Any other than the site's own is a scratch copy."""
    connection, codes = editor.connection, apps.get_model("otp_static", "StaticToken").objects
    if connection.alias != DEFAULT_DB_ALIAS or not codes.exists():
        return

    def vacuum() -> None:
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("VACUUM")
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            else:
                cursor.execute("VACUUM FULL otp_static_statictoken")

    # It cannot run in a transaction, and a whole upgrade is one.
    transaction.on_commit(vacuum, robust=True)


class Migration(migrations.Migration):
    dependencies = [
        ("staff", "0001_initial"),
        ("otp_static", "0003_add_timestamps"),
        ("otp_totp", "0003_add_timestamps"),
    ]

    operations = [migrations.RunPython(hash_codes), migrations.RunPython(drop_old_copies)]
