import django_tables2 as tables

from ratings.models import mode_label


class ModeColumn(tables.Column):
    def render(self, value: str) -> str:
        return mode_label(value)
