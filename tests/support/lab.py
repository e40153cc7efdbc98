"""The lab's actions, as an admin takes them."""

from elefrac_admin.jobs.reporting import unobserved
from elefrac_admin.jobs.runner import run_here
from ratings.models import RuleSet
from tests.support.history import work_off_jobs
from tests.support.pages import text_of


def act(admin, name, action):
    address = admin.post(f"/lab/{RuleSet.objects.get(name=name).pk}/act/", {"action": action}).url
    work_off_jobs()
    return address


def apply(admin, preview):
    address = admin.post(f"{preview}apply/").url
    work_off_jobs()
    return text_of(admin.get(address))


def switch(admin, name):
    assert "Succeeded" in apply(admin, act(admin, name, "promote"))


def switch_to(name):
    """It skips the pages."""
    assert not run_here("promote", {"rule_set": RuleSet.objects.get(name=name).pk}, "", unobserved).error


def edit(admin, name, /, **values):
    address = f"/lab/{RuleSet.objects.get(name=name).pk}/edit/"
    return admin.post(
        address, {field.name: field.value() for field in admin.get(address).context["form"]} | values
    )
