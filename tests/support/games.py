"""Reads a game's sides and winner from an answer or a page."""

import html
import re


def teams_in(answer):
    """Takes an answer about a lobby, or a pickup's draft."""
    return [
        {player if isinstance(player, str) else player["player_id"] for player in answer[side]}
        for side in ("team_1", "team_2")
    ]


def shown_on(response):
    """Gives the names on each side, and the side that is marked as the winner."""
    cards = re.findall(r'aria-label="Side \d">(.*?)</section>', response.content.decode(), re.DOTALL)
    sides = [set(map(html.unescape, re.findall("<li>(.*?)</li>", card))) for card in cards]
    return sides, next((number for number, card in enumerate(cards, 1) if ">Won<" in card), None)
