"""Long lists of encoded nodes, of which an update replaces a few without unpacking the rest."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, compress, count, pairwise, starmap
from typing import TypeVar

import msgspec

from kg.batches import batched

T = TypeVar("T")

_ENTRIES_A_PIECE = 500


class Packed(msgspec.Struct, dict=True):
    """An entry for each IRI, one after the other. Any run of them is a single slice."""

    iris: list[str]
    sizes: list[int]
    content: memoryview

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.iris, count(), strict=False))

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(self.sizes, initial=0))

    def entry(self, iri: str) -> memoryview:
        return self.run(range(at := self.positions[iri], at + 1))

    def entries(self) -> Iterator[memoryview]:
        return map(self.content.__getitem__, starmap(slice, pairwise(self._offsets)))

    def run(self, positions: range) -> memoryview:
        return self.content[self._offsets[positions.start] : self._offsets[positions.stop]]


EMPTY = Packed([], [], memoryview(b""))


class Repacked:
    """The entries of these `iris`: the `new` ones, and for all others the `earlier`, whose order stays."""

    def __init__(self, iris: list[str], new: Mapping[str, bytes], earlier: Packed = EMPTY) -> None:
        self.iris, self._new, self._earlier = iris, new, earlier
        self._parts = list(_parts(iris, new, earlier))
        self.sizes = self.beside(earlier.sizes, {iri: len(entry) for iri, entry in new.items()})

    def beside(self, earlier: list[T], new: Mapping[str, T]) -> list[T]:
        """Likewise for a list that has one value for each entry."""
        values: list[T] = []
        for part in self._parts:
            values += (
                earlier[part.start : part.stop] if isinstance(part, range) else map(new.__getitem__, part)
            )
        return values

    def content(self) -> Iterator[bytes | memoryview]:
        for part in self._parts:
            if isinstance(part, range):
                yield self._earlier.run(part)
            else:
                yield from (
                    b"".join(map(self._new.__getitem__, iris)) for iris in batched(part, _ENTRIES_A_PIECE)
                )

    def pieces(self) -> Iterator[bytes | memoryview]:
        """The MessagePack of a `Packed`."""
        yield b"\x83" + b"".join(
            map(msgspec.msgpack.encode, ("iris", self.iris, "sizes", self.sizes, "content"))
        )
        yield b"\xc6" + sum(self.sizes).to_bytes(4)
        yield from self.content()


def _parts(iris: list[str], new: Container[str], earlier: Packed) -> Iterator[range | list[str]]:
    """In turn, the positions of earlier entries that follow each other, and the IRIs of new ones that do."""
    start, fresh = 0, list[str]()
    for at in (*compress(count(), map(new.__contains__, iris)), len(iris)):
        if start < at:
            yield fresh
            yield from _runs(iris, start, at, earlier.positions)
            fresh = []
        fresh += iris[at : at + 1]
        start = at + 1
    yield fresh


def _runs(iris: Sequence[str], start: int, end: int, positions: Mapping[str, int]) -> Iterator[range]:
    """Halves a stretch until no entry that is gone lay within it."""
    first, last = positions[iris[start]], positions[iris[end - 1]]
    if last - first == end - 1 - start:
        yield range(first, last + 1)
    else:
        yield from _runs(iris, start, middle := (start + end) // 2, positions)
        yield from _runs(iris, middle, end, positions)
