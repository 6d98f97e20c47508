"""MessagePack in small pieces, since one large buffer costs more in fresh memory than its encoding does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec
from msgspec import Raw
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from kg.batches import batched
from kg.model import Bug, Change, Component, Knowledge, Project
from kg.model.base import Frozen
from kg.tables import picked

Digests = dict[str, bytes]
"""For each node, a hash of what its triples depend on."""

Order = Mapping[str, Sequence[str]]
"""The IRIs of all of a repository's `changes`, `components` and `bugs`."""

_ITEMS_A_PIECE = 500


class EncodedKnowledge(Frozen, frozen=True):
    """A repository's linked graph with each node encoded by itself, so that an update can replace a few."""

    projects: dict[str, Project]
    changes: dict[str, Raw]
    bugs: dict[str, Raw]
    components: dict[str, Raw]

    def recall(self, iris: Iterable[str]) -> Knowledge:
        """These changes and the bugs that they fix."""
        change, bug = msgspec.msgpack.Decoder(Change).decode, msgspec.msgpack.Decoder(Bug).decode
        changes = {iri: change(self.changes[iri]) for iri in iris}
        fixed = dict.fromkeys(iri for each in changes.values() for iri in each.bugs)
        return Knowledge({}, self.projects, changes, {iri: bug(self.bugs[iri]) for iri in fixed}, {})

    def decoded_components(self) -> dict[str, Component]:
        return dict(zip(self.components, map(_decode_component, self.components.values()), strict=True))

    def over(self, earlier: "EncodedKnowledge", order: Order) -> "EncodedKnowledge":
        """The whole repository, with the earlier nodes wherever these have none."""
        changes, bugs, components = (
            picked(getattr(earlier, name) | getattr(self, name), order[name])
            for name in ("changes", "bugs", "components")
        )
        return EncodedKnowledge(self.projects, changes, bugs, components)

    def pieces(self) -> Iterator[bytes]:
        """It reads as `Knowledge` too. The concepts are left out, since a graph has them once."""
        yield _map_header(len(Knowledge.__struct_fields__))
        yield from map(msgspec.msgpack.encode, ("concepts", {}, "projects", self.projects))
        for name in ("changes", "bugs", "components"):
            yield msgspec.msgpack.encode(name)
            yield from encode_table(getattr(self, name))


_decode_component = msgspec.msgpack.Decoder(Component).decode


def order_of(changes: Iterable[Change], components: Iterable[Component], bugs: Iterable[Bug]) -> Order:
    return {
        "changes": [each.iri for each in changes],
        "components": [each.iri for each in components],
        "bugs": [each.iri for each in bugs],
    }


def encode_knowledge(knowledge: Knowledge) -> tuple[EncodedKnowledge, Digests]:
    """The digests cover the repository's own nodes. With the taxonomy, they hash all that the triples use."""
    encode = msgspec.msgpack.Encoder().encode
    seed = xxh3_64_intdigest(
        encode([each.iri for each in knowledge.projects.values()])
    )  # every node names it
    digests = {each.iri: xxh3_128_digest(encode(each.name)) for each in knowledge.projects.values()}

    def encoded(iri: str, node: object) -> Raw:
        content = hashed = encode(node)
        if type(node) is Change and node.bugs:
            hashed += bytes([knowledge.bugs[bug].guessed for bug in node.bugs])
        if type(node) is not Component or node.kind != "backend":
            digests[iri] = xxh3_128_digest(hashed, seed)
        return Raw(content)

    changes, bugs, components = (
        {iri: encoded(iri, node) for iri, node in getattr(knowledge, name).items()}
        for name in ("changes", "bugs", "components")
    )
    return EncodedKnowledge(knowledge.projects, changes, bugs, components), digests


def encode_table(table: Mapping[Any, object]) -> Iterator[bytes]:
    """The table must not change until the last piece is taken."""
    yield _map_header(len(table))
    encode = msgspec.msgpack.Encoder().encode
    for batch in batched(table.items(), _ITEMS_A_PIECE):
        yield b"".join(map(encode, chain.from_iterable(batch)))


def _map_header(size: int) -> bytes:
    """In MessagePack, so many keys and values follow it."""
    return b"\xdf" + size.to_bytes(4)
