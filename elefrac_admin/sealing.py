"""Encrypts what must be stored, so that only someone who brings the same secret can read it."""

import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

NONCE_BYTES = 12


def seal(content: bytes, secret: bytes) -> bytes:
    nonce = os.urandom(NONCE_BYTES)
    return nonce + _cipher(secret).encrypt(nonce, content, None)


def unseal(sealed: bytes, secret: bytes) -> bytes:
    """Raises `InvalidTag` if the secret is another, or if what was sealed has been changed."""
    return _cipher(secret).decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None)


def _cipher(secret: bytes) -> AESGCM:
    """Callers find their row by a plain hash of the secret, so that hash must not be the key."""
    return AESGCM(HKDF(SHA256(), length=32, salt=None, info=b"elefrac-admin sealing").derive(secret))
