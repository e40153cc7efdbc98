from ratings.management.base import ReplayCommand


class Command(ReplayCommand):
    kind = "recalculate"
