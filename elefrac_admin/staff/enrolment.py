"""The key that a set-up page offers to an authenticator app.

It waits in the session, so that it survives a reload and no other browser is ever shown the same one.
"""

from base64 import b32encode

import segno
from django.http import HttpRequest
from django_otp.plugins.otp_totp.models import TOTPDevice, default_key
from more_itertools import sliced

from elefrac_admin.staff import two_factor
from elefrac_admin.staff.models import User

_SESSION_KEY = "offered_key"


def offer(request: HttpRequest, user: User) -> dict[str, str]:
    device = TOTPDevice(user=user, key=_offered_key(request))
    # Dark on white in either theme: some apps cannot read an inverted code.
    picture = segno.make_qr(device.config_url).svg_data_uri(light="white", omitsize=True)
    return {"picture": picture, "key": " ".join(sliced(b32encode(device.bin_key).decode(), 4))}


def accept(request: HttpRequest, user: User, code: str) -> list[str]:
    recovery_codes = two_factor.set_up(user, _offered_key(request), code)
    del request.session[_SESSION_KEY]
    return recovery_codes


def _offered_key(request: HttpRequest) -> str:
    return request.session.setdefault(_SESSION_KEY, default_key())
