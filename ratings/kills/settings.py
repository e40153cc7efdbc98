from collections.abc import Mapping

from elefrac_admin.audit.services import Actor, audit
from ratings.core.kill_skill import KillRules
from ratings.kills.replaying import mark_kills_stale
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_quick
from ratings.models import KillFeed, KillSettings, Weapon


def change_kill_settings(actor: Actor, rules: KillRules, arms_levels: Mapping[int, int | None]) -> None:
    """The settings apply to all of history. `arms_levels` is by weapon key."""
    with ratings_lock():
        pairs = zip(KillRules._fields, KillSettings.rules(), rules, strict=True)
        changes = [f"{name}: {old} to {new}" for name, old, new in pairs if old != new]
        for weapon in Weapon.objects.all():
            level = arms_levels.get(weapon.pk, weapon.arms_level)
            if level != weapon.arms_level:
                old, new = ("default" if value is None else value for value in (weapon.arms_level, level))
                changes.append(f"{weapon}: {old} to {new}")
                Weapon.objects.filter(pk=weapon.pk).update(arms_level=level)
        if changes:
            KillSettings.objects.update_or_create(pk=1, defaults={"constants": rules._asdict()})
            audit(actor, "Changed kill skill", detail="; ".join(changes))
            mark_kills_stale(KillFeed.objects.all())
            rate_if_quick(Touched(), "Kill skill's settings changed")
