"""An authenticator app, written from RFC 6238 and not with the site's library."""

import hmac
import time
from base64 import b32decode


def code_for(key, at=None):
    step = int(time.time() if at is None else at) // 30
    digest = hmac.digest(b32decode(key.replace(" ", "")), step.to_bytes(8), "sha1")
    start = digest[-1] % 16
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"
