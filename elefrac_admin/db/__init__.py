__all__ = ["lookups"]
