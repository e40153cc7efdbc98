from elefrac_admin.db import lookups

__all__ = ["lookups"]
