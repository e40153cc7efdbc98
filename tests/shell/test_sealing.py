import hashlib

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from elefrac_admin.sealing import NONCE_BYTES, seal, unseal


def test_only_the_same_secret_unseals():
    sealed = seal(b"an API key", b"secret")
    assert unseal(sealed, b"secret") == b"an API key"
    with pytest.raises(InvalidTag):
        unseal(sealed, b"Secret")


def test_a_change_to_any_byte_is_noticed():
    sealed = seal(b"an API key", b"secret")
    for at in range(len(sealed)):
        changed = bytearray(sealed)
        changed[at] ^= 1
        with pytest.raises(InvalidTag):
            unseal(bytes(changed), b"secret")


def test_a_secret_that_is_used_twice_does_not_show_that_two_texts_are_alike():
    assert seal(b"an API key", b"secret") != seal(b"an API key", b"secret")


def test_the_hash_that_is_stored_beside_it_does_not_unseal_it():
    sealed = seal(b"an API key", b"secret")
    with pytest.raises(InvalidTag):
        AESGCM(hashlib.sha256(b"secret").digest()).decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None)
