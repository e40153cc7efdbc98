from django.db import models

from elefrac_admin.db.fields import MAX_TEXT_LENGTH


class ErasedLabel(models.Model):
    """A label, such as a map's name, that named someone who was erased. It may be sent again."""

    # A `core.labels.LabelKind`.
    kind = models.CharField(max_length=20)
    tombstone = models.CharField(max_length=64, unique=True)
    stand_in = models.CharField(max_length=MAX_TEXT_LENGTH)
    # Fingerprints hold a mode's old key. It is kept so that only the erased spelling can read it.
    sealed_key = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.stand_in
