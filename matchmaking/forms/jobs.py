from elefrac_admin.tablefile.forms import UploadForm
from matchmaking.services.imports.match_files import MATCHES_FILE


class MatchesUploadForm(UploadForm):
    layout = MATCHES_FILE
