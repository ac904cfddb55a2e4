"""Chooses few rows that between them kill everything."""

from collections.abc import Mapping


def members(mask: int) -> list[int]:
    return [place for place in range(mask.bit_length()) if mask >> place & 1]


def cover(sets: Mapping[int, int], costs: list[float]) -> list[int]:
    """Few members that meet every set: the greedy choice, less those that became redundant."""
    chosen, left = list[int](), dict(sets)
    while left:
        gains = [0] * len(costs)
        for mask, count in left.items():
            for member in members(mask):
                gains[member] += count
        best = max(range(len(costs)), key=lambda each: gains[each] / costs[each])
        chosen.append(best)
        left = {mask: count for mask, count in left.items() if not mask >> best & 1}
    for member in list(chosen):
        others = sum(1 << each for each in chosen if each != member)
        if all(mask & others for mask in sets):
            chosen.remove(member)
    return chosen
