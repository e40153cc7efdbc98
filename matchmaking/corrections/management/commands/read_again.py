from matchmaking.imports.management.base import MatchesCommand


class Command(MatchesCommand):
    kind = "read_again"
