"""What every process must be able to reach, though they share no folder."""

from django.db import models


class UploadPiece(models.Model):
    """A stretch of an uploaded file. In pieces, so that no process holds a whole file in memory."""

    digest = models.CharField(max_length=64)
    position = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "position"], name="one_piece_per_position")]

    def __str__(self) -> str:
        return f"Piece {self.position} of {self.digest}"


class SigningKey(models.Model):
    """One row: the secret key of a PostgreSQL site whose operator has set none."""

    value = models.TextField()

    def __str__(self) -> str:
        return "The signing key"
