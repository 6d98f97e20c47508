"""Link one repository and make all that a generation keeps of it, here or on a cluster's worker.

Where it has only grown, some of its changes are linked again, and what they give is laid over the rest.
Otherwise all are, and there is no rest.
"""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kg.analysis.patches import Patches
from kg.analysis.similar.index import index_bugs
from kg.link.assembly import link_changes
from kg.link.cycles import lineage_arcs, without_arcs
from kg.link.groundwork import Groundwork
from kg.link.growth import Growth, Relinked
from kg.link.ledger import BLANK, Ledger, enter
from kg.link.naming import bug_iri
from kg.model import Knowledge
from kg.model.base import Frozen
from kg.pipeline.extraction import Decoded
from kg.pipeline.fingerprint import fingerprint
from kg.pipeline.link_jobs import Files, Linked, LinkJob, LinkResult, pack_result, unpack_job
from kg.store.counts import add_up, count, negated
from kg.store.encoding import Digests, Order, PackedKnowledge, encode_table, pack_knowledge
from kg.store.loading import as_ntriples
from kg.store.manifest import Counts
from kg.store.triples import describe_own, describe_shared
from kg.tables import picked, without
from kg.viz.page import render_shard
from kg.viz.part import Part
from kg.viz.shards import Earlier

_NOTHING = Knowledge({}, {}, {}, {}, {})


class Entered(Frozen, frozen=True):
    """A ledger, with a hash of its records and one of all else that it rests on."""

    ledger: Ledger
    records: bytes
    premises: bytes


class Past(NamedTuple):
    """What the last linking left of a repository that has only gained records since."""

    entered: Entered
    growth: Growth
    knowledge: PackedKnowledge
    linked: Linked

    @classmethod
    def of(cls, whole: Groundwork, entered: Entered, knowledge: PackedKnowledge, linked: Linked) -> "Past":
        growth = Growth(whole, entered.ledger, knowledge.unpack_components(), knowledge.change, knowledge.bug)
        return cls(entered, growth, knowledge, linked)


def link_packed(job: bytes) -> bytes:
    """What a cluster's worker runs."""
    return pack_result(link_repository(unpack_job(job)))


def link_repository(job: LinkJob, whole: Groundwork | None = None, past: Past | None = None) -> LinkResult:
    whole = whole or Groundwork(job.records, job.histories, job.settings, job.neighbours.names)
    if past and (relinked := _link_growth(job, whole, past)):
        return _Outcome(job, whole, relinked, past).result()
    knowledge, problems = link_changes(whole, Decoded(job.facts), job.concepts, job.neighbours)
    return _Outcome(
        job, whole, Relinked(whole, knowledge, problems, _NOTHING, sorted(knowledge.components))
    ).result()


def _link_growth(job: LinkJob, whole: Groundwork, past: Past) -> Relinked | None:
    is_stored = bool(job.stored)  # a new store needs the triples of all nodes
    if is_stored and past.entered.premises == _premises(job, whole, len(past.entered.ledger.touches)):
        return past.growth.relink(Decoded(job.facts), job.concepts, job.neighbours)
    return None


def _premises(job: LinkJob, whole: Groundwork, size: int) -> bytes | None:
    """A hash of all besides the first so many records that linking them depends on.

    None where they cannot be linked in parts: without a clone's list of files, or by a correction, a mere
    mention adds a file, which later changes then see.
    """
    (index,), (tree,) = whole.indexes.values(), whole.trees.values()
    if job.cuts or not tree.is_complete or any(each.components for each in job.settings.corrections):
        return None
    weighed = [(at, job.facts[at]) for at in job.weighed if at < size]
    branches = [history.default.name for history in whole.histories.values()]
    others = job.neighbours.names, job.neighbours.outlines
    return fingerprint((weighed, branches, others, job.settings, index.namer))


class _Outcome:
    """With a `past`, the changes that were `relinked` are only some."""

    def __init__(self, job: LinkJob, whole: Groundwork, relinked: Relinked, past: Past | None = None) -> None:
        self._job, self._whole, self._relinked, self._past = job, whole, relinked, past
        self._knowledge = without_arcs(relinked.knowledge, job.cuts)
        self._renewed = replace(
            self._knowledge, components=picked(self._knowledge.components, relinked.renewed)
        )
        self._replaced = replace(relinked.replaced, concepts=job.concepts)
        self._outdated = [*self._replaced.changes, *self._replaced.bugs, *self._replaced.components]
        (index,) = relinked.part.indexes.values()
        self._notes = index.notes

    def result(self) -> LinkResult:
        job, order = self._job, self._order()
        packed, digests = pack_knowledge(self._renewed, order, self._past.knowledge if self._past else None)
        changed = {iri for iri, digest in digests.items() if job.stored.get(iri) != digest}
        if self._past:
            digests = without(job.stored, self._outdated) | digests
        triples = as_ntriples(describe_own(self._renewed, changed))
        return LinkResult(self._linked(), digests, packed, triples, self._files(digests, order))

    def _order(self) -> Order:
        nodes, bugs = self._whole.nodes, set(self._knowledge.bugs)
        if self._past:
            bugs |= self._past.knowledge.bugs.positions.keys() - self._replaced.bugs.keys()
        first_fixed = (bug_iri(nodes[at].iri) for at in sorted(self._notes.usages))
        return {
            "changes": [node.iri for node in nodes],
            "components": sorted(self._knowledge.components),
            "bugs": [iri for iri in first_fixed if iri in bugs],
        }

    def _linked(self) -> Linked:
        knowledge, replaced = self._knowledge, self._replaced
        before = self._past.linked if self._past else Linked(None, Counts(), [], [], [], {})
        backends = sorted(iri for iri, each in knowledge.components.items() if each.kind == "backend")
        counts = add_up([before.counts, negated(count(replaced)), count(knowledge)])
        arcs = [arc for arc in before.arcs if arc.source not in knowledge.changes]
        arcs += lineage_arcs(self._relinked.knowledge, (node.position for node in self._relinked.part.nodes))
        shared = without(before.shared, (each.iri for each in describe_shared(replaced)))
        return Linked(
            next((project.name for project in knowledge.projects.values()), None),
            replace(counts, components=len(knowledge.components) - len(backends)),
            backends,
            self._relinked.problems,
            sorted(arcs, key=lambda arc: arc.age[2]),
            shared | {each.iri: each.ntriples() for each in describe_shared(self._renewed)},
        )

    def _files(self, digests: Digests, order: Order) -> Files:
        job, knowledge, renewed = self._job, self._knowledge, self._renewed
        part = Part([*renewed.changes.values()], [*renewed.bugs.values()], [*renewed.components.values()])
        yield (
            "page",
            render_shard(knowledge, part, job.neighbours.changes(), Earlier(job.drawn, digests, order)),
        )
        patches = Patches(lambda: (node.record for node in self._relinked.part.nodes))
        entries = index_bugs(knowledge, patches, self._whole.history_of, job.glossary, job.indexed, digests)
        entries = (without(job.indexed, self._outdated) if self._past else {}) | entries
        yield "search", encode_table(picked(entries, [*order["bugs"], *order["changes"]]))
        yield "ledger", [msgspec.msgpack.encode(self._entered())]

    def _entered(self) -> Entered:
        job, earlier = self._job, self._past.entered.ledger if self._past else BLANK
        if (premises := _premises(job, self._whole, len(job.records))) is None:
            return Entered(BLANK, b"", b"")
        ledger = enter(earlier, self._whole, self._relinked.part.nodes, self._notes, job.neighbours.targets)
        return Entered(ledger, fingerprint(job.marks), premises)
