from elefrac_admin.tablefile.forms import UploadForm
from ratings.players.files import PLAYERS_FILE


class PlayersUploadForm(UploadForm):
    layout = PLAYERS_FILE
