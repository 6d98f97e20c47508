"""Choose the components that the overview ranks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kg.model import Component
from kg.model.facts import PATH_KINDS

FEWEST_ROWS = 3
LARGEST_SHARE = 0.1  # a directory with more of the fixes gives way to its parts,
SUBDIRECTORY_SHARE = 0.6  # unless that would scatter its fixes over single files
PATH_SHARE = 0.75  # with fewer of the fixes in some path, symbols, backends and title tags are rows too


def main_components(components: Mapping[str, Component], ranked: Mapping[str, Sequence[str]]) -> list[str]:
    """A cut through the directory tree, and the named components of the bugs that have no path.

    `ranked` are the places of each bug that counts, as a `Tally` gives them.
    """
    bugs: dict[str, set[str]] = defaultdict(set)
    for bug, places in ranked.items():
        for iri in places:
            bugs[iri].add(bug)
    children: dict[str | None, list[str]] = defaultdict(list)
    for iri in bugs:
        if components[iri].kind in PATH_KINDS:
            children[components[iri].parent].append(iri)
    pathless = set(ranked).difference(*(bugs[iri] for iri in children[None]))
    named = {iri for bug in pathless for iri in ranked[bug]}

    def should_open(iri: str) -> bool:
        below = [bugs[child] for child in children[iri] if components[child].kind == "directory"]
        is_large = len(bugs[iri]) > LARGEST_SHARE * len(ranked)
        is_wrapper = len(below) == len(children[iri]) == 1
        return (is_large or is_wrapper) and len(set().union(*below)) >= SUBDIRECTORY_SHARE * len(bugs[iri])

    cut, waiting = [], list(children[None])
    while waiting:
        iri = waiting.pop()
        if should_open(iri):
            waiting += children[iri]
        else:
            cut.append(iri)
    if len(cut) < FEWEST_ROWS:  # a flat or tiny tree says more by its files
        cut = [child for iri in cut for child in children[iri] or [iri]]
    with_path = set().union(*(bugs[iri] for iri in cut))
    return sorted([*cut, *named] if len(with_path) < PATH_SHARE * len(ranked) else cut)
