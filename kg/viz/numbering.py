"""The numbers by which the page's rows refer to things.

A thing keeps its number from build to build, so that a row stays valid for as long as its node does.
"""

from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

EdgeType = tuple[str, str, int, bool]  # its name, kind and detail, and whether it is a guess


class Numbers(dict[K, int]):
    """Gives the next free number to a key at its first use."""

    def __init__(self, known: Mapping[K, int]) -> None:
        super().__init__(known)
        self._free = count(max(self.values(), default=-1) + 1)

    def __missing__(self, key: K) -> int:
        self[key] = number = next(self._free)
        return number


class Numbering:
    """Of one shard. The page lists its stems, types of edge and projects in the order of their numbers."""

    def __init__(
        self, nodes: Mapping[str, int], stems: Sequence[str], edge_types: Sequence[EdgeType]
    ) -> None:
        self.nodes = Numbers(nodes)  # by the IRI of a change, a component or a class
        self.stems, self.edge_types = _in_order(stems), _in_order(edge_types)
        self.projects: Numbers[str] = Numbers({})

    def packed_iri(self, iri: str) -> tuple[int, str]:
        """Most IRIs differ only in their last part, so the rest is written once."""
        stem, slash, end = iri.rpartition("/")
        return self.stems[stem + slash], end


def _in_order(keys: Sequence[K]) -> Numbers[K]:
    return Numbers({key: number for number, key in enumerate(keys)})
