"""Uploads live in the database, where a worker on any machine finds them."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.conf import settings
from django.core.files import File
from django.db.models import Q
from django.utils import timezone

from elefrac_admin.db.locks import read_snapshot, write_lock
from elefrac_admin.db.old_copies import empty_the_log, overwrite_what_is_deleted
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.registry import KINDS
from elefrac_admin.models import UploadPiece
from elefrac_admin.scratch import scratch_file
from elefrac_admin.tablefile.encodings import ENCODINGS, Sample, samples_of
from elefrac_admin.tablefile.source import Source

PIECE_BYTES = 1 << 20
# Long enough to apply a preview. Kept for good, an upload would be in every night's backup.
KEPT_FOR = timedelta(days=7)


def store_upload(file: "File[Any]") -> str:
    """Returns the digest of its content, which names it: a second click finds the first one's copy."""
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    with write_lock("uploads"):
        if not UploadPiece.objects.filter(digest=digest).exists():
            file.seek(0)
            # Django's `chunks` would give a file that is held in memory as one piece.
            for position, piece in enumerate(iter(partial(file.read, PIECE_BYTES), b"")):
                UploadPiece.objects.create(digest=digest, position=position, content=piece)
    return digest


@contextmanager
def on_this_machine(described: dict[str, Any]) -> Iterator[Source]:
    """A job's source, with a `path` that can be opened until the block ends."""
    source = Source(**described)
    if not source.upload:
        yield source
        return
    with _place_for_a_copy() as path:
        with path.open("wb") as copy, read_snapshot():
            pieces = UploadPiece.objects.filter(digest=source.upload).order_by("position")
            if not pieces.exists():
                raise Refusal(f"{source.name} is no longer stored. Upload it again.")
            copy.writelines(pieces.values_list("content", flat=True).iterator(chunk_size=1))
        yield source._replace(path=str(path))


def encoding_samples(source: Source) -> list[Sample]:
    """There are none for a file that is UTF-8, or that is no longer stored."""
    with suppress(Refusal), on_this_machine(source.as_json()) as file:
        return samples_of(file.path)
    return []


def remembered_encoding(source: Source) -> str | None:
    """Returns the encoding that was last chosen for an import, if this file needs one and can be in it."""
    others = list(ENCODINGS)
    chosen = Q(parameters__source__fallback_encoding__in=others) | Q(parameters__source__encoding__in=others)
    applied = Job.objects.filter(chosen, status=Job.Status.SUCCEEDED, is_preview=False)
    # A file that was only looked over has not been imported.
    previewed = [name for name, kind in KINDS.items() if kind.has_preview]
    latest = applied.filter(kind__in=previewed).order_by("pk").last()
    if latest is None or source.encoding != "utf-8":
        return None
    earlier = Source(**latest.parameters["source"])
    encoding = earlier.fallback_encoding or earlier.encoding
    fits = any(sample.encoding == encoding and sample.text for sample in encoding_samples(source))
    return encoding if fits else None


def discard_upload(source: Source) -> None:
    """A file named on the command line is the user's, and stays."""
    if not source.upload:
        return
    overwrite_what_is_deleted()
    UploadPiece.objects.filter(digest=source.upload).delete()
    empty_the_log()


def discard_old_uploads() -> None:
    """An upload that no job names yet has only just arrived."""
    for digest in list(UploadPiece.objects.filter(position=0).values_list("digest", flat=True)):
        jobs = Job.objects.filter(parameters__source__upload=digest)
        recent = Q(finished_at=None) | Q(finished_at__gt=timezone.now() - KEPT_FOR)
        if not jobs.filter(recent).exists() and jobs.exists():
            discard_upload(Source("", upload=digest))


def discard_all_uploads() -> None:
    UploadPiece.objects.all().delete()


@contextmanager
def _place_for_a_copy() -> Iterator[Path]:
    """On Linux it has no name, so a killed worker leaves no copy that an erasure could not reach."""
    descriptors = Path("/proc/self/fd")
    if descriptors.is_dir():
        with TemporaryFile(dir=settings.DATA_DIR) as file:
            yield descriptors / str(file.fileno())
    else:
        with scratch_file(settings.DATA_DIR, "upload") as path:
            yield path
