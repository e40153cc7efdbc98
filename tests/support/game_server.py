from django.test import Client

from tests.support.history import MINUTE, T0


def result_body(match_id, winners, losers, minute=15, mode="dominion", results=("win", "loss")):
    """Sides are strings of ids with spaces between. A `+` marks a late joiner."""
    players = [
        {"player_id": player.lstrip("+"), "team": team, "result": result, "joined_late": player[0] == "+"}
        for team, (side, result) in enumerate(zip((winners, losers), results, strict=True), 1)
        for player in side.split()
    ]
    return {
        "match_id": match_id,
        "played_at": (T0 + minute * MINUTE).isoformat(),
        "mode": mode,
        "players": players,
    }


def body_of(report):
    lines = [line._asdict() for line in report.lines]
    for line in lines:
        line["class"] = line.pop("player_class")
    return {
        "match_id": report.match_id,
        "played_at": report.played_at.isoformat(),
        "mode": report.mode,
        "players": lines,
    }


class GameServer:
    """Calls the API. Times are minutes after `T0`."""

    def __init__(self, key):
        self.key = key

    def post(self, path, body):
        headers = {"Authorization": f"Bearer {self.key}"}
        return Client().post(f"/api/v1/{path}", body, content_type="application/json", headers=headers)

    def get(self, path):
        return Client().get(f"/api/v1/{path}", headers={"Authorization": f"Bearer {self.key}"})

    def call(self, path, body):
        response = self.post(path, body)
        assert response.status_code == 200, response.content
        return response.json()

    def lobby(self, match_id, *parties, minute=0, mode="dominion"):
        body = {"match_id": match_id, "mode": mode, "formed_at": (T0 + minute * MINUTE).isoformat()}
        return self.call("lobbies", body | {"parties": [party.split() for party in parties]})

    def result(self, *arguments, **options):
        answer = self.call("results", result_body(*arguments, **options))
        return answer["status"], answer["match_id"]
