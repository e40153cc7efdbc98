"""Patterns that are worth a moderator's look. A lead is never proof, and changes no rating."""

from matchmaking.core.leads.findings import Finding, LeadKind
from matchmaking.core.leads.search import leads_in

__all__ = ["Finding", "LeadKind", "leads_in"]
