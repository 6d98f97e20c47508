"""MessagePack in small pieces, since one large buffer costs more in fresh memory than its encoding does."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeVar

import msgspec
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from kg.batches import batched
from kg.errors import DamagedGraphError
from kg.model import Bug, Change, Component, Knowledge, Project
from kg.model.base import Frozen
from kg.store.packed import EMPTY, Packed, Repacked

N = TypeVar("N", Change, Bug, Component)

Pieces = Iterable[bytes | memoryview]

Digests = dict[str, bytes]
"""For each node, a hash of what its triples depend on."""

Order = Mapping[str, list[str]]
"""The IRIs of all of a repository's `changes`, `components` and `bugs`."""

_ITEMS_A_PIECE = 500


class PackedKnowledge(Frozen, frozen=True):
    """A repository's linked graph as it is kept. The concepts are left out, since a graph has them once."""

    projects: dict[str, Project]
    changes: Packed
    components: Packed
    bugs: Packed

    def unpack(self) -> Knowledge:
        changes, bugs = _unpack(self.changes, Change), _unpack(self.bugs, Bug)
        return Knowledge({}, self.projects, changes, bugs, self.unpack_components())

    def unpack_components(self) -> dict[str, Component]:
        return _unpack(self.components, Component)

    def change(self, iri: str) -> Change:
        return msgspec.msgpack.decode(self.changes.entry(iri), type=Change)

    def bug(self, iri: str) -> Bug:
        return msgspec.msgpack.decode(self.bugs.entry(iri), type=Bug)


def _unpack(packed: Packed, kind: type[N]) -> dict[str, N]:
    nodes = map(msgspec.msgpack.Decoder(kind).decode, packed.entries())
    try:
        return dict(zip(packed.iris, nodes, strict=True))
    except (ValueError, msgspec.DecodeError) as error:
        raise DamagedGraphError(f"the linked graph cannot be read: {error}") from error


def order_of(changes: Iterable[Change], components: Iterable[Component], bugs: Iterable[Bug]) -> Order:
    return {
        "changes": [each.iri for each in changes],
        "components": [each.iri for each in components],
        "bugs": [each.iri for each in bugs],
    }


def pack_knowledge(
    knowledge: Knowledge, order: Order, earlier: PackedKnowledge | None = None
) -> tuple[Pieces, Digests]:
    """A `PackedKnowledge` with these nodes, and with the `earlier` for the rest of the order.

    The digests are of these nodes, the backends aside. With the taxonomy, they hash all that the triples use.
    """
    encode = msgspec.msgpack.Encoder().encode
    seed = xxh3_64_intdigest(encode([each.iri for each in knowledge.projects.values()]))  # each node names it
    digests = {each.iri: xxh3_128_digest(encode(each.name)) for each in knowledge.projects.values()}

    def entry(iri: str, node: object) -> bytes:
        content = hashed = encode(node)
        if type(node) is Change and node.bugs:
            hashed += bytes([knowledge.bugs[bug].guessed for bug in node.bugs])
        if type(node) is not Component or node.kind != "backend":
            digests[iri] = xxh3_128_digest(hashed, seed)
        return content

    fields: dict[str, object] = {"projects": knowledge.projects}
    for name, iris in order.items():
        entries = {iri: entry(iri, node) for iri, node in getattr(knowledge, name).items()}
        fields[name] = Repacked(iris, entries, getattr(earlier, name, EMPTY))
    return encode_fields(fields), digests


def encode_fields(fields: Mapping[str, object]) -> Pieces:
    """A struct's MessagePack, given a `Repacked` for each field that is `Packed`."""
    yield _map_header(len(fields))
    for name, value in fields.items():
        yield msgspec.msgpack.encode(name)
        yield from value.pieces() if isinstance(value, Repacked) else [msgspec.msgpack.encode(value)]


def encode_table(table: Mapping[Any, object]) -> Iterator[bytes]:
    """The table must not change until the last piece is taken."""
    yield _map_header(len(table))
    encode = msgspec.msgpack.Encoder().encode
    for batch in batched(table.items(), _ITEMS_A_PIECE):
        yield b"".join(map(encode, chain.from_iterable(batch)))


def in_blocks(pieces: Pieces, size: int) -> Pieces:
    """Small pieces joined until they reach that size. No piece is split, and no large one is copied."""
    small = bytearray()
    for piece in pieces:
        if len(piece) < size:
            small += piece
        if len(piece) >= size or len(small) >= size:
            yield memoryview(small)
            small = bytearray()
        if len(piece) >= size:
            yield piece
    yield memoryview(small)


def _map_header(size: int) -> bytes:
    """In MessagePack, so many keys and values follow it."""
    return b"\xdf" + size.to_bytes(4)
