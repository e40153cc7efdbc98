"""Which later matches a change of facts reaches. In a large community, most are out of its reach."""

from collections.abc import Collection, Container, Iterable


def reached(
    rosters: Iterable[tuple[int, Collection[int]]], changed: Container[int], players: Iterable[int]
) -> tuple[list[int], set[int]]:
    """The matches to rate again, and everyone concerned, from each match's key and humans in order.

    A match is reached if it is `changed` or has someone whose rating may be. Then so are all its players.
    """
    matches, concerned = [], set(players)
    for match, humans in rosters:
        if match in changed or not concerned.isdisjoint(humans):
            matches.append(match)
            concerned.update(humans)
    return matches, concerned
