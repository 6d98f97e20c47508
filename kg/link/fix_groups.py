"""Group each change with its backports and relands."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from msgspec.structs import replace

from kg.link.node import Node
from kg.model import Edge, Fact


@dataclass(slots=True)
class FixGroup:
    """The changes that repair one defect."""

    fixes: list[Node]  # the one that landed first comes first
    bundles: list[Node] = field(default_factory=list)  # they carry the fix among others


def group_fixes(ordered: Sequence[Node], nodes: Mapping[str, Node]) -> list[FixGroup]:
    """The groups of one project that fix something. A copy of a fix becomes a fix itself."""
    copies = {node: edges for node in ordered if node.edges and (edges := _originals(node, nodes))}
    sets = _DisjointSets()
    for node, edges in copies.items():
        if len(edges) == 1 and node.role != "bundle":
            sets.join(node.iri, edges[0].target)
    bundles = []
    for node, edges in copies.items():
        if node.role != "bundle" and len({sets.root(edge.target) for edge in edges}) == 1:
            sets.join(node.iri, edges[0].target)
        else:
            node.role = "bundle" if node.role != "reland" else node.role
            bundles.append(node)
    members: dict[str, list[Node]] = defaultdict(list)
    for node in ordered:
        if node.role != "revert" or _is_curated(node):
            members[sets.root(node.iri)].append(node)

    groups = {root: FixGroup(fixes) for root, group in members.items() if (fixes := _fixes(group, copies))}
    _add_bundles({sets.root(node.iri): copies[node] for node in bundles}, groups, members, sets)
    for group in groups.values():
        for node in (*group.fixes, *group.bundles):
            _mark_as_fix(node, copies.get(node, []))
    return sorted(groups.values(), key=lambda group: group.fixes[0].position)


class _DisjointSets:
    """Sets of IRIs. An original that was never read still unites its copies."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def root(self, iri: str) -> str:
        path = []
        while iri in self._parents:
            path.append(iri)
            iri = self._parents[iri]
        self._parents.update(dict.fromkeys(path, iri))
        return iri

    def join(self, copy: str, original: str) -> None:
        if (one := self.root(copy)) != (other := self.root(original)):
            self._parents[one] = other


def _originals(node: Node, nodes: Mapping[str, Node]) -> list[Edge]:
    """Its edges to what it repeats. A defect belongs to one project."""
    if node.role == "revert":
        return []
    project = node.record.project
    return [
        edge
        for edge in node.certain("backportOf", "relands", "importedFrom")
        if (
            nodes[edge.target].record.project == project
            if edge.target in nodes
            else edge.relation != "importedFrom"
        )
    ]


def _add_bundles(
    bundles: Mapping[str, list[Edge]],
    groups: dict[str, FixGroup],
    members: Mapping[str, list[Node]],
    sets: _DisjointSets,
) -> None:
    """A bundle fixes the bugs that it carries. It has its own only if there are none, or by a correction."""
    contents = _contents(bundles, groups, sets)
    for root in bundles:
        carried = contents[root]
        for group in carried:
            groups[group].bundles += [node for node in members[root] if not _is_denied(node)]
        if carried and not any(_is_curated(node) and _is_fix(node) for node in members[root]):
            groups.pop(root, None)


def _contents(
    bundles: Mapping[str, list[Edge]], groups: Container[str], sets: _DisjointSets
) -> dict[str, list[str]]:
    """The groups of fixes in each bundle, and in the bundles within it. Lineage has no cycles by now."""
    members = {root: [sets.root(edge.target) for edge in edges] for root, edges in bundles.items()}
    contents: dict[str, list[str]] = {}
    for root in TopologicalSorter(members).static_order():
        if root in bundles:
            contents[root] = list(
                dict.fromkeys(group for member in members[root] for group in contents[member])
            )
        else:
            contents[root] = [root] if root in groups else []
    return contents


def _fixes(group: list[Node], copies: Mapping[Node, list[Edge]]) -> list[Node]:
    """The original's verdict holds for its copies, whose own text often says nothing."""
    if len(group) == 1:
        return group if _is_fix(group[0]) else []
    originals = [node for node in group if node not in copies]
    if any(map(_is_fix, originals)):
        fixes = [node for node in group if not _is_denied(node)]
    elif any(map(_is_denied, originals)):
        fixes = [node for node in group if _is_fix(node) and _is_curated(node)]
    else:
        fixes = [node for node in group if _is_fix(node)]
    if len(fixes) > 1:
        dated = all(node.record.merged_at for node in fixes if node.landed)
        fixes.sort(key=lambda n: (not n.landed, (n.record.merged_at or "") if dated else "", n in copies))
    return fixes


def _is_fix(node: Node) -> bool:
    return node.facts.is_fix and not node.facts.verdict.tentative


def _is_curated(node: Node) -> bool:
    return node.facts.verdict.basis == "curated"


def _is_denied(node: Node) -> bool:
    return _is_curated(node) and not node.facts.is_fix


def _mark_as_fix(node: Node, edges: list[Edge]) -> None:
    if edges and not _is_fix(node):
        verdict = Fact("Fix", edges[0].basis, edges[0].confidence, "repeats-a-fix", edges[0].evidence)
        node.facts = replace(node.facts, verdict=verdict)
