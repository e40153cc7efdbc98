"""Makes corrections through their pages."""

from ratings.models import Correction, Match, Player


def propose(client, kind, subject, **fields):
    """`subject` is a match id or a player id. Returns the response, for a refusal's sake."""
    model, about = (Match, "match") if kind in ("void", "edit") else (Player, "player")
    address = f"/corrections/{about}/{model.objects.get(external_id=subject).pk}/{kind}/"
    shown = client.get(address).context["form"]
    sent = {field.name: field.value() for field in shown} | {"reason": "A reason"} | fields
    return client.post(address, {name: value for name, value in sent.items() if value is not None})


def decide(client, correction, action, **fields):
    correction.refresh_from_db()
    sent = {"action": action, "digest": (correction.preview or {}).get("digest", "")} | fields
    return client.post(f"{correction.get_absolute_url()}decide/", sent, follow=True)


def correct(admin, kind, subject, **fields):
    assert propose(admin, kind, subject, **fields).status_code == 302
    correction = Correction.objects.latest("pk")
    decide(admin, correction, "apply")
    correction.refresh_from_db()
    assert correction.state == "applied"
    return correction


def undo(admin, correction):
    decide(admin, correction, "preview")
    decide(admin, correction, "undo", reason="A mistake")
    correction.refresh_from_db()
    assert correction.state == "undone"


def field_of(name, player_id):
    return f"{name}-{Player.objects.get(external_id=player_id).pk}"
