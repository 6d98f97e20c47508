"""Backports that only their diff gives away."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from kg.link import titles
from kg.link.changed_lines import Line, Lines, changed_lines, holding, quote_line, quote_patch
from kg.link.index import NEAREST, close_in_time, could_copy, nearest
from kg.link.node import Node
from kg.model.facts import FRAGMENT

CONTAINED = 0.9  # the share of one patch's lines that another must have
MOST_FILES = 0.5  # and of its files, since patches are capped
WITHIN = "lines-within"  # the rule for an original that is the lesser part of a release change


def link_equal_patches(ordered: Sequence[Node]) -> None:
    """The original is on the default branch, or else is the first of the release branches' copies."""
    equals: dict[str, list[Node]] = defaultdict(list)
    for node in ordered:
        if node.record.landing and node.record.landing.patch_id and node.role != "revert":
            equals[node.record.landing.patch_id].append(node)
    for same in equals.values():
        for at, node in enumerate(same if len(same) > 1 else ()):
            if not node.on_release or node.role != "original" or node.has_certain("backportOf"):
                continue
            near = [other for other in same[max(at - NEAREST, 0) : at + NEAREST] if could_copy(node, other)]
            on_default = [other for other in near if not other.on_release]
            siblings = (other for other in near if close_in_time(node, other))
            if original := nearest(node, on_default) or next(siblings, None):
                node.connect("backportOf", original, "patch", "same-patch", quote_patch(node))


def link_shared_lines(released: Sequence[Node], mainline: Sequence[Node]) -> None:
    """A release change that holds the lines of a default-branch change, or is held by one."""
    lines_of = cache(changed_lines)
    holders: dict[Line, list[Node]] = defaultdict(list)
    for original, lines in holding((line for node in released for line in lines_of(node)), mainline):
        original.compared_lines = lines
        for line in lines if original.role != "revert" else ():
            holders[line].append(original)
    for node in released:
        node.compared_lines = lines_of(node)
        shared: dict[Node, Lines] = defaultdict(set)
        for line in lines_of(node):
            for original in holders.get(line, ())[-NEAREST:]:
                shared[original].add(line)
        _link_members(node, shared, lines_of)


def _link_members(node: Node, shared: dict[Node, Lines], lines_of: Callable[[Node], Lines]) -> None:
    """Each line is explained once: by a change that the text names, else by the one with most in common."""

    def priority(original: Node) -> tuple[bool, int, int, int]:
        named = ("backportOf", original.iri) in node.edges
        return not named, -len(shared[original]), abs(original.position - node.position), original.position

    explained: Lines = set()
    for original in sorted(shared, key=priority):
        if ("backportOf", original.iri) in node.edges:
            explained |= shared[original]
        elif (
            not shared[original] <= explained and could_copy(node, original) and close_in_time(node, original)
        ):
            common = shared[original] & lines_of(original)
            if _compare(node, original, common, len(lines_of(node)), len(lines_of(original))):
                explained |= common


def _compare(node: Node, original: Node, common: Lines, size: int, original_size: int) -> bool:
    """Link the two if their common lines are nearly all of either."""
    if not common or len(common) < CONTAINED * min(size, original_size):
        return False
    whole = len(common) >= CONTAINED * original_size and (node.covers(original) or 0) >= MOST_FILES
    if whole or titles.resemble(node.record.title, original.record.title):
        rule = WITHIN if 2 * len(common) < size else "same-lines"
        node.connect("backportOf", original, "patch", rule, quote_line(node, common), 0.95)
    elif not node.has_certain("backportOf"):
        node.connect("backportOf", original, "inferred", FRAGMENT, quote_line(node, common), 0.6)
    return ("backportOf", original.iri) in node.edges
