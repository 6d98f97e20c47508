"""Keep lineage free of cycles: no change descends from itself."""

from collections.abc import Callable, Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from msgspec.structs import replace

from kg.link.node import Node
from kg.model import Basis, Change, Edge, Knowledge, PullRequest, Relation


class Arc(NamedTuple):
    """An edge of lineage, with the IRIs of both its ends."""

    source: str
    relation: Relation
    target: str
    basis: Basis
    age: tuple[str, str, int]  # of the source; sorts the changes of all projects, oldest first

    @property
    def project(self) -> str:
        return self.age[1]


def break_cycles(nodes: Mapping[str, Node]) -> None:
    """A stated edge that goes is kept as a mention, since the text does name its target."""
    linked = (node for node in nodes.values() if node.edges)
    arcs = [arc for n in linked for arc in _arcs(n.iri, n.record, n.position, n.edges.values())]
    for arc in arcs_to_cut(arcs):
        node = nodes[arc.source]
        edge = node.edges.pop((arc.relation, arc.target))
        if edge.basis == "stated":
            node.add(replace(edge, relation="mentions"))
        if node.role == "reland" and not node.has_certain("relands"):
            node.role = "original"


def lineage_arcs(knowledge: Knowledge, positions: Iterable[int]) -> list[Arc]:
    """Those of one repository. Cycles that pass through several show only among the arcs of all."""
    changes = zip(positions, knowledge.changes.values(), strict=True)
    return [arc for at, c in changes if c.edges for arc in _arcs(c.iri, c.record, at, c.edges)]


def without_arcs(knowledge: Knowledge, arcs: Collection[Arc]) -> Knowledge:
    """As `break_cycles` would leave it."""
    if not arcs:
        return knowledge
    changes = dict(knowledge.changes)
    for arc in arcs:
        if arc.source in changes:
            changes[arc.source] = _without(changes[arc.source], arc)
    return replace(knowledge, changes=changes)


def arcs_to_cut(arcs: list[Arc]) -> list[Arc]:
    """Within a cycle, what nobody stated goes first, and then what points to a later change."""
    ages = {arc.source: arc.age for arc in arcs}
    rules: list[Callable[[Arc], bool]] = [
        lambda arc: arc.basis != "stated",
        lambda arc: ages[arc.target] > arc.age,
    ]
    cut: list[Arc] = []
    for is_weak in rules:
        arcs = _on_cycles(arcs)
        cut += filter(is_weak, arcs)
        arcs = [arc for arc in arcs if not is_weak(arc)]
    return cut


def _arcs(iri: str, record: PullRequest, position: int, edges: Iterable[Edge]) -> list[Arc]:
    age = record.merged_at or record.created_at or "~", record.project, position
    lineage = (edge for edge in edges if edge.relation not in ("closes", "mentions"))
    return [Arc(iri, edge.relation, edge.target, edge.basis, age) for edge in lineage]


def _on_cycles(arcs: list[Arc]) -> list[Arc]:
    order: TopologicalSorter[str] = TopologicalSorter()
    for arc in arcs:
        order.add(arc.source, arc.target)
    try:
        order.prepare()
    except CycleError:
        import networkx  # few histories have a cycle, so few builds pay for this

        graph = networkx.DiGraph((arc.source, arc.target) for arc in arcs)
        parts = enumerate(networkx.strongly_connected_components(graph))
        part_of = {iri: part for part, members in parts for iri in members}
        return [arc for arc in arcs if part_of[arc.source] == part_of[arc.target]]
    return []


def _without(change: Change, arc: Arc) -> Change:
    edges = {(edge.relation, edge.target): edge for edge in change.edges}
    edge = edges.pop((arc.relation, arc.target), None)
    if edge and edge.basis == "stated" and all(target != arc.target for _, target in edges):
        edges["mentions", arc.target] = replace(edge, relation="mentions")
    return replace(change, edges=tuple(edges.values()))
