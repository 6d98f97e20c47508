"""The numbers by which the page's rows refer to things.

A thing keeps its number from build to build, so that a row stays valid for as long as its node does.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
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
    """Of one shard. The page lists its types of edge and its projects in the order of their numbers."""

    def __init__(
        self,
        number_of: Callable[[str], int | None],
        free: int,
        stems: Mapping[str, int],
        edge_types: Iterable[EdgeType],
        projects: Iterable[str],
    ) -> None:
        self.nodes = Numbers(number_of, free)  # by the IRI of a change, a component or a class
        self.stems, self.edge_types = _going_on(stems), _going_on(_numbered(edge_types))
        self.projects = _numbered(projects)

    def packed_iri(self, iri: str) -> tuple[int, str]:
        """Most IRIs differ only in their last part, so the rest is written once."""
        stem, slash, end = iri.rpartition("/")
        return self.stems[stem + slash], end

    def keep_stems_of(self, iris: Iterable[str]) -> None:
        for stem in self.stems.keys() - {iri[: iri.rfind("/") + 1] for iri in iris}:
            del self.stems[stem]


def _numbered(keys: Iterable[K]) -> dict[K, int]:
    return dict(zip(keys, count(), strict=False))


def _going_on(known: Mapping[K, int]) -> Numbers[K]:
    numbers: Numbers[K] = Numbers(free=max(known.values(), default=-1) + 1)
    numbers.update(known)
    return numbers
