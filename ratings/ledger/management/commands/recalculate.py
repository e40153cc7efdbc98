from ratings.ledger.management.base import ReplayCommand


class Command(ReplayCommand):
    kind = "recalculate"
