"""What is remembered of imported sheets, so that each is known again. It holds only digests and keys."""

from django.db import models

from ratings.models import Match


class KnownRow(models.Model):
    """A row of a sheet. It counts while its match is stored, whichever import gives that."""

    # A digest of the sheet's titles and mode, or of the name that it was given.
    sheet = models.CharField(max_length=64)
    match = models.ForeignKey(Match, models.CASCADE, related_name="+")
    # Digests of its cells as they were typed, of how those were read, and of only who beat whom.
    typed = models.BigIntegerField()
    reading = models.BigIntegerField()
    outcome = models.BigIntegerField()
    # Its day, and a digest of its line-up.
    stem = models.CharField(max_length=40)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sheet", "match"], name="one_row_per_sheet_and_match")]

    def __str__(self) -> str:
        return self.stem


class KnownName(models.Model):
    """Whom a name in a sheet meant. It counts while they are in one of the sheet's matches."""

    sheet = models.CharField(max_length=64)
    typed = models.BigIntegerField()
    # No foreign key, because this must not keep a player whose import is undone.
    account_key = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sheet", "typed"], name="one_account_per_typed_name")]

    def __str__(self) -> str:
        return f"A name of account {self.account_key}"
