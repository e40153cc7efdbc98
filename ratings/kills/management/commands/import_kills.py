from elefrac_admin.management.base import ImportCommand


class Command(ImportCommand):
    kind = "import_kills"
