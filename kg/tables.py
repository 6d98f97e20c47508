"""Compare and cut dictionaries."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def differing(one: Mapping[K, object], other: Mapping[K, object]) -> list[K]:
    """The keys that only one has, or that have another value in each. No value may be None."""
    return [*(key for key, value in one.items() if other.get(key) != value), *(other.keys() - one.keys())]


def picked(table: Mapping[K, V], keys: Iterable[K]) -> dict[K, V]:
    """The entries that it has for these keys, in their order."""
    return {key: table[key] for key in keys if key in table}


def without(table: dict[K, V], keys: Iterable[K]) -> dict[K, V]:
    """Quick where the keys are few."""
    rest = table.copy()
    for key in keys:
        rest.pop(key, None)
    return rest
