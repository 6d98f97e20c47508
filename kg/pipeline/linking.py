"""Link one repository and make all that a generation keeps of it, here or on a cluster's worker."""

import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kg.analysis.patches import Patches
from kg.analysis.similar.glossary import Glossary
from kg.analysis.similar.index import IndexedBug, index_bugs
from kg.link import link
from kg.link.cycles import Arc, lineage_arcs, without_arcs
from kg.link.groundwork import Groundwork
from kg.link.neighbours import Neighbours
from kg.model import Concept, Facts, History, Knowledge, Problem, PullRequest, Settings
from kg.model.base import Frozen
from kg.store.counts import count
from kg.store.encoding import Digests, EncodedKnowledge, encode_table
from kg.store.loading import as_ntriples
from kg.store.manifest import Counts
from kg.store.triples import describe_own, describe_shared
from kg.viz.page import render_shard
from kg.viz.payload import Drawing

Files = Iterable[tuple[str, Iterable[bytes]]]
"""Derived files by name, each in pieces."""

_PACKET_BYTES = 4_000_000


class LinkJob(Frozen, frozen=True):
    records: list[PullRequest]
    facts: list[Facts]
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
    knowledge: Iterable[bytes]  # encoded, in pieces
    triples: Iterable[bytes]  # of the nodes that are new or changed
    files: Files


def link_repository(job: LinkJob, groundwork: Groundwork | None = None) -> LinkResult:
    uncut, problems = link(
        job.records,
        job.facts,
        histories=job.histories,
        concepts=job.concepts,
        settings=job.settings,
        neighbours=job.neighbours,
        groundwork=groundwork,
    )
    knowledge = without_arcs(uncut, job.cuts)
    encoded = EncodedKnowledge(knowledge)
    changed = {iri for iri, digest in encoded.digests.items() if job.stored.get(iri) != digest}
    backends = [iri for iri, component in knowledge.components.items() if component.kind == "backend"]
    counts = count(knowledge)
    linked = Linked(
        next((project.name for project in knowledge.projects.values()), None),
        replace(counts, components=counts.components - len(backends)),
        backends,
        problems,
        lineage_arcs(uncut),
        {each.iri: each.ntriples() for each in describe_shared(knowledge)},
    )
    triples = as_ntriples(describe_own(knowledge, changed))
    files = _files(knowledge, encoded.digests, job)
    return LinkResult(linked, encoded.digests, encoded.drain(), triples, files)


def _files(knowledge: Knowledge, digests: Digests, job: LinkJob) -> Files:
    yield (
        "page",
        [msgspec.msgpack.encode(render_shard(knowledge, job.neighbours.changes(), digests, job.drawn))],
    )
    patches = Patches(lambda: job.records)
    yield "search", encode_table(index_bugs(knowledge, patches, job.glossary, job.indexed, digests))


_Packed = tuple[Linked, Digests, list[bytes], list[bytes], list[tuple[str, bytes]]]


def pack_job(job: LinkJob) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(job), 1)


def link_packed(job: bytes) -> bytes:
    """What a cluster's worker runs. Triples and files return compressed, and are unpacked one by one."""
    result = link_repository(msgspec.msgpack.decode(zlib.decompress(job), type=LinkJob))
    knowledge, triples = (
        [zlib.compress(packet, 1) for packet in _packets(pieces)]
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


def _packets(pieces: Iterable[bytes]) -> Iterator[bytearray]:
    packet = bytearray()
    for piece in pieces:
        packet += piece
        if len(packet) > _PACKET_BYTES:
            yield packet
            packet = bytearray()
    yield packet
