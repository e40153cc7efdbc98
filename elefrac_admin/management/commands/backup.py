from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from elefrac_admin.management.base import JobCommand


class Command(JobCommand):
    kind = "backup"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)

    def parameters(self, **options: Any) -> dict[str, Any]:
        return {"path": str(Path(options["file"]).absolute())}
