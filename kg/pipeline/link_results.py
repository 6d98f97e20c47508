"""Make all that a generation keeps of a linked repository."""

import msgspec
from msgspec.structs import replace

from kg.analysis.patches import Patches
from kg.analysis.similar.index import index_bugs
from kg.link.cycles import lineage_arcs, without_arcs
from kg.link.groundwork import Groundwork
from kg.link.growth import Relinked
from kg.link.naming import bug_iri
from kg.pipeline.link_jobs import Files, Linked, LinkJob, LinkResult
from kg.pipeline.past import Past, keep_ledger
from kg.store.counts import add_up, count, negated
from kg.store.encoding import Digests, Order, encode_table, pack_knowledge
from kg.store.loading import as_ntriples
from kg.store.manifest import Counts
from kg.store.triples import describe_own, describe_shared
from kg.tables import picked, without
from kg.viz.page import render_shard
from kg.viz.part import Part
from kg.viz.shards import Earlier


class ResultMaker:
    """With a `past`, only some changes were `relinked`, and what they give is laid over the rest."""

    def __init__(self, job: LinkJob, whole: Groundwork, relinked: Relinked, past: Past | None = None) -> None:
        self._job, self._whole, self._relinked, self._past = job, whole, relinked, past
        self._knowledge = without_arcs(relinked.knowledge, job.cuts)
        self._renewed = replace(
            self._knowledge, components=picked(self._knowledge.components, relinked.renewed)
        )
        self._replaced = replace(relinked.replaced, concepts=job.concepts)
        self._outdated = [*self._replaced.changes, *self._replaced.bugs, *self._replaced.components]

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
        first_fixed = (bug_iri(nodes[at].iri) for at in sorted(self._relinked.part.index.notes.usages))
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
        earlier = Earlier(job.drawn, digests, order)
        yield "page", render_shard(knowledge, part, job.neighbours.changes(), earlier)
        patches = Patches(lambda: (node.record for node in self._relinked.part.nodes))
        entries = index_bugs(knowledge, patches, self._whole.history_of, job.glossary, job.indexed, digests)
        entries = (without(job.indexed, self._outdated) if self._past else {}) | entries
        yield "search", encode_table(picked(entries, [*order["bugs"], *order["changes"]]))
        yield (
            "ledger",
            [msgspec.msgpack.encode(keep_ledger(job, self._whole, self._relinked.part, self._past))],
        )
