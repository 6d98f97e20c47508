"""The numbers by which the page's rows refer to things.

A thing keeps its number from build to build, so that a row stays valid for as long as its node does.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import count
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

EdgeType = tuple[str, str, int, bool]  # its name, kind and detail, and whether it is a guess


class Numbers(dict[K, int]):
    """At its first use, a key gets the number that it had `before`, or else the next from `free` on."""

    def __init__(self, before: Callable[[K], int | None] | None = None, free: int = 0) -> None:
        self._before, self._free = before, count(free)

    def __missing__(self, key: K) -> int:
        number = self._before(key) if self._before else None
        self[key] = next(self._free) if number is None else number
        return self[key]


class Numbering:
    """Of one shard. The page lists its stems, types of edge and projects in the order of their numbers."""

    def __init__(
        self,
        number_of: Callable[[str], int | None],
        free: int,
        stems: Sequence[str],
        edge_types: Sequence[EdgeType],
    ) -> None:
        self.nodes = Numbers(number_of, free)  # by the IRI of a change, a component or a class
        self.stems, self.edge_types = _in_order(stems), _in_order(edge_types)
        self.projects: dict[str, int] = {}

    def packed_iri(self, iri: str) -> tuple[int, str]:
        """Most IRIs differ only in their last part, so the rest is written once."""
        stem, slash, end = iri.rpartition("/")
        return self.stems[stem + slash], end


def _in_order(keys: Sequence[K]) -> Numbers[K]:
    numbers: Numbers[K] = Numbers(free=len(keys))
    numbers.update(zip(keys, count(), strict=False))
    return numbers
