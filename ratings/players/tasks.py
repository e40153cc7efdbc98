from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from elefrac_admin.tablefile.uploads import on_this_machine
from ratings.players import files as player_files
from ratings.players.forms import PlayersUploadForm


@job("Import players", form=PlayersUploadForm, has_preview=True)
def import_players(progress: Progress, preview: bool, source: dict[str, str]) -> Report:
    """Stores names and levels from a file. Levels decide where a new rating starts."""
    with on_this_machine(source) as file:
        return player_files.import_players(file, progress, preview=preview)
