from pathlib import Path

from django.conf import settings

from elefrac_admin.tablefile.source import Source


def discard_upload(source: Source) -> None:
    """A file named on the command line is the user's, and stays."""
    if not Path(source.path).is_absolute():
        Path(settings.MEDIA_ROOT, source.path).unlink(missing_ok=True)


def discard_all_uploads() -> None:
    for upload in Path(settings.MEDIA_ROOT).glob("*"):
        upload.unlink(missing_ok=True)
