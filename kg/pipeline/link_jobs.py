"""What linking one repository takes and gives, and how both travel to and from a cluster's worker."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from kg.analysis.similar.glossary import Glossary
from kg.analysis.similar.index import IndexedBug
from kg.link.cycles import Arc
from kg.link.neighbours import Neighbours
from kg.model import Concept, History, Problem, PullRequest, Settings
from kg.model.base import Frozen
from kg.store.encoding import Digests, Pieces, in_blocks
from kg.store.manifest import Counts
from kg.viz.shards import Drawing

Files = Iterable[tuple[str, Pieces]]
"""Derived files by name, each in pieces."""

_PACKET_BYTES = 4_000_000


class LinkJob(Frozen, frozen=True):
    records: list[PullRequest]
    marks: list[bytes]  # a hash of each
    facts: list[bytes]  # encoded
    histories: list[History]
    concepts: dict[str, Concept]
    settings: Settings
    neighbours: Neighbours
    cuts: tuple[Arc, ...]  # its edges that close a cycle through other repositories
    stored: Digests  # the nodes that the store has of it already
    glossary: Glossary
    indexed: dict[str, IndexedBug]  # its part of the last search index
    drawn: Drawing | None  # and of the last page


class Linked(Frozen, frozen=True):
    """The little of a linked repository that the graph as a whole is made from."""

    name: str | None  # owner/name
    counts: Counts  # without the backends
    backends: list[str]
    problems: list[Problem]
    arcs: list[Arc]  # before any were cut
    shared: dict[str, str]  # the N-Triples of nodes that other repositories may have too


class LinkResult(NamedTuple):
    """`triples` and `files` may be made as they are asked for, so that the store loads meanwhile."""

    linked: Linked
    digests: Digests
    knowledge: Pieces
    triples: Iterable[bytes]  # of the nodes that are new or changed
    files: Files


_Packed = tuple[Linked, Digests, list[bytes], list[bytes], list[tuple[str, bytes]]]


def pack_job(job: LinkJob) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(job), 1)


def unpack_job(packed: bytes) -> LinkJob:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=LinkJob)


def pack_result(result: LinkResult) -> bytes:
    """Triples and files return compressed, and are unpacked one by one."""
    knowledge, triples = (
        [zlib.compress(packet, 1) for packet in in_blocks(pieces, _PACKET_BYTES)]
        for pieces in (result.knowledge, result.triples)
    )
    files = [(name, zlib.compress(b"".join(pieces), 1)) for name, pieces in result.files]
    return msgspec.msgpack.encode((result.linked, result.digests, knowledge, triples, files))


def unpack_result(packed: bytes) -> LinkResult:
    linked, digests, knowledge, triples, files = msgspec.msgpack.decode(packed, type=_Packed)
    unpacked = ((name, [zlib.decompress(content)]) for name, content in files)
    return LinkResult(
        linked, digests, map(zlib.decompress, knowledge), map(zlib.decompress, triples), unpacked
    )
