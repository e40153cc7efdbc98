"""A comparison whose parts other workers do. Here they take each part the moment that it is offered."""

import pytest
from kombu.exceptions import OperationalError

from elefrac_admin.jobs import sharing
from elefrac_admin.jobs.models import JobPart
from matchmaking.services.lab import compare_rule_sets
from ratings.models import Match, RuleSet
from tests.support.history import as_file, command, import_matches, simulated


@pytest.fixture
def compare(db, settings, monkeypatch):
    """Returns the report, and how many rule sets the job replayed itself."""
    import_matches(as_file(match.report for match in simulated(players=12, matches=20)))

    def run(on_offer=None):
        settings.EMBEDDED_WORKER, stages = on_offer is None, []
        monkeypatch.setattr(sharing.current_app, "send_task", lambda name, args, **_: on_offer(*args))
        report = compare_rule_sets(
            list(RuleSet.objects.order_by("pk")), lambda stage, *_: stages.append(stage)
        )
        assert not JobPart.objects.exists()
        return report, sum(stage.startswith("Replaying under") for stage in stages)

    return run


def test_help_changes_nothing_but_who_does_the_work(compare):
    def broker_down(part):
        raise OperationalError

    alone, replays = compare()
    assert replays == 3
    assert compare(sharing.help_with_part) == (alone, 1)
    assert compare(broker_down) == (alone, 3)


def test_a_part_that_saw_another_history_is_done_again(compare):
    first = Match.objects.filter(mode="dominion").earliest("played_at").external_id

    def help_then_correct(part):
        sharing.help_with_part(part)
        if not Match.objects.filter(voided=True).exists():
            command("void_match", first, "--reason", "Meanwhile")

    assert compare(help_then_correct) == (compare()[0], 2)


def test_the_sweep_deletes_the_parts_of_a_job_that_died(db):
    JobPart.objects.create(batch="0" * 32, work="try_rule_set", arguments={})
    sharing.discard_abandoned_parts()
    assert not JobPart.objects.exists()
