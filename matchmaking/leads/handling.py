from django.db import transaction
from more_itertools import only

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.wording import counted
from matchmaking.cases.handling import open_case
from matchmaking.core.leads import leads_in
from matchmaking.models import Case, Lead, Note
from ratings.core.rules import PUBLISHED
from ratings.ledger.full_replay import FullReplay


def refresh_leads(progress: Progress) -> Report:
    """An open lead that no longer holds goes away. A handled one stays handled, with fresh evidence."""
    # Always under the published rules, on which the thresholds were measured.
    findings = leads_in(FullReplay(PUBLISHED, None).batches(progress))
    with write_lock("leads"):
        known = {(lead.kind, lead.player_keys): lead for lead in Lead.objects.all()}
        new = 0
        for finding in findings:
            lead = known.pop((finding.kind, finding.players), None)
            if lead is None:
                player, *partner = finding.players
                lead, new = Lead(kind=finding.kind, player_id=player, partner_id=only(partner)), new + 1
            lead.evidence, lead.sample, lead.strength = finding.evidence, finding.sample, finding.strength
            lead.match_keys = list(finding.matches)
            lead.save()
        Lead.objects.filter(pk__among=[lead.pk for lead in known.values()], state=Lead.State.OPEN).delete()
    return Report(f"Found {counted(len(findings), 'lead')}, {new:,} of them new.")


@transaction.atomic
def set_dismissed(actor: Actor, lead: Lead, *, dismissed: bool) -> None:
    states = (Lead.State.OPEN, Lead.State.DISMISSED)
    before, after = states if dismissed else states[::-1]
    if not Lead.objects.filter(pk=lead.pk, state=before).update(state=after):
        raise Refusal(f"{lead} has been handled meanwhile.")
    audit(actor, "Dismissed a lead" if dismissed else "Restored a lead", lead)


def open_case_from(actor: Actor, lead: Lead) -> Case:
    with write_lock("leads"):
        lead.refresh_from_db()
        if lead.case is None:
            lead.case = open_case(actor, lead.kind, lead.player_keys)
            lead.state = Lead.State.CASE
            lead.save()
            Note.objects.create(
                case=lead.case, kind=Note.Kind.EVENT, author=actor.user, text=f"From a lead: {lead.evidence}"
            )
    return lead.case
