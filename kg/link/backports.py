"""Backports that name no number: found by their subject, their patch or their title."""

from collections.abc import Iterator, Mapping

from kg.link import titles
from kg.link.changed_lines import changed_lines, quote_line
from kg.link.index import Index, close_in_time, could_copy, nearest
from kg.link.node import Node
from kg.link.patch_matching import WITHIN, link_equal_patches, link_shared_lines
from kg.model import Edge, Evidence, PullRequest
from kg.model.facts import ADAPTED, STACKED

OWN_PART = 0.5  # a release change of whose files its one known member explains fewer is a bundle
MOST_WITH_ONE_TITLE = 3  # a commoner title is a habit, such as "bump version"


def link_backports(index: Index, nodes: Mapping[str, Node]) -> None:
    """Add the edges, surest first."""
    for node in index.nodes:
        if node.record.claimed is not None and node.role == "original":
            _by_claimed_number(node, index)
    released = [node for node in index.nodes if node.on_release and node.role == "original"]
    if released:
        link_equal_patches(index.nodes)
        unsettled = [node for node in released if not _is_settled(node, nodes)]
        link_shared_lines(unsettled, [n for n in index.nodes if not n.on_release])
    for node in released:
        _by_listed_titles(node, index)
        _by_mention(node, nodes)
        if not node.has_certain("backportOf"):
            _by_adapted_patch(node, index)
        if not node.has_certain("backportOf"):
            _by_title(node, index)


def mark_backports(index: Index, nodes: Mapping[str, Node]) -> None:
    """Give each change that copies others its role: a single backport, or a bundle."""
    for node in index.nodes:
        if node.edges and node.role == "original" and (edges := node.certain("backportOf")):
            member = nodes.get(edges[0].target) if len(edges) == 1 else None
            node.role = "bundle" if member and _is_bundle(node, edges[0], member) else "backport"


def _is_settled(node: Node, nodes: Mapping[str, Node]) -> bool:
    """Whether it is known to be a copy of one change, with the same patch or the same title."""
    edges = node.certain("backportOf")
    original = nodes.get(edges[0].target) if len(edges) == 1 else None
    return original is not None and (
        edges[0].basis == "patch" or titles.loose(node.record.title) == titles.loose(original.record.title)
    )


def _by_claimed_number(node: Node, index: Index) -> None:
    """A cherry-pick keeps the subject of its original, number and all."""
    original = index.numbered(node.record.sigil, node.record.claimed or 0)
    if original and titles.resemble(original.record.title, node.record.title):
        node.edges = {key: edge for key, edge in node.edges.items() if edge.rule != STACKED}  # the original's
        node.connect("backportOf", original, "stated", "same-subject", node.title_evidence())


def listed_titles(record: PullRequest) -> Iterator[tuple[str, Evidence]]:
    """A squashed bundle lists the subjects of its commits. Each comes folded."""
    start = 0
    for line in record.body.split("\n"):
        if line.startswith(("* ", "- ")) and titles.is_distinctive(title := titles.loose(line[2:])):
            yield title, Evidence("body", line[2:].rstrip(), start + 2)
        start += len(line) + 1


def _by_listed_titles(node: Node, index: Index) -> None:
    for title, evidence in listed_titles(node.record):
        if original := _titled_original(node, title, index):
            node.connect("backportOf", original, "inferred", "listed-title", evidence, 0.8)


def _by_mention(node: Node, nodes: Mapping[str, Node]) -> None:
    """It names a change that its branch lacks, says nothing of it, and changes all the same files."""
    for edge in node.certain("mentions"):
        named = nodes.get(edge.target) if edge.rule == "reference" else None
        if named and not named.on_release and could_copy(node, named) and node.covers(named) == 1:
            node.connect("backportOf", named, "inferred", "named-with-files", edge.evidence, 0.7)


def _by_adapted_patch(node: Node, index: Index) -> None:
    """One title, the same files and a line in common: a copy that was adapted to its branch.

    Where the default branch never had the change, the first release branch's is the original.
    """
    candidates = [
        other
        for other in index.with_title(titles.loose(node.record.title), node)
        if node.covers(other) == 1 == other.covers(node)
        if other.role != "revert" and could_copy(node, other) and close_in_time(node, other)
    ]
    lines = changed_lines(node) if candidates else set()
    for original in sorted(
        candidates, key=lambda original: (original.on_release, abs(original.position - node.position))
    ):
        if common := lines & changed_lines(original):
            node.connect("backportOf", original, "patch", ADAPTED, quote_line(node, common), 0.85)
            return


def _by_title(node: Node, index: Index) -> None:
    title = titles.loose(node.record.title)
    original = _titled_original(node, title, index)
    if original and (titles.is_distinctive(title) or node.covers(original) == 1 == original.covers(node)):
        node.connect("backportOf", original, "inferred", "same-title", node.title_evidence(), 0.8)


def _titled_original(node: Node, title: str, index: Index) -> Node | None:
    others = index.on_default(title)
    if len(others) > MOST_WITH_ONE_TITLE:
        return None
    possible = (n for n in others if n.role != "revert" and close_in_time(node, n) and could_copy(node, n))
    return nearest(node, [other for other in possible if node.covers(other) != 0])


def _is_bundle(node: Node, edge: Edge, member: Node) -> bool:
    """Whether it brings much besides the only member that is known."""
    if titles.resemble(node.record.title, member.record.title):
        return False
    return edge.rule == WITHIN or 0 < (member.covers(node) or 0) < OWN_PART
