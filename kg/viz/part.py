"""Choose the part of a graph that a page holds."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from kg.errors import NotFoundError
from kg.link.named import named_components, with_parents
from kg.model import Bug, Change, Component, Concept, Knowledge
from kg.text.escaping import one_line
from kg.viz.focus import find_focus

_LOOSE_RELATIONS = ("mentions", "closes")


@dataclass(frozen=True, slots=True)
class Part:
    changes: list[Change]
    bugs: list[Bug]
    components: list[Component]  # sorted by IRI
    description: str | None = None  # None for the whole graph
    subjects: Sequence[Change | Component | Concept] = ()  # all that the focus names
    is_query: bool = False


def select_part(knowledge: Knowledge, *, focus: str | None, only: Collection[str] | None) -> Part:
    if focus is None and only is None:
        components = list(map(knowledge.components.__getitem__, sorted(knowledge.components)))
        return Part(list(knowledge.changes.values()), list(knowledge.bugs.values()), components)
    changes, bugs = set(knowledge.changes), set(knowledge.bugs)
    descriptions = []
    found: Sequence[Change | Component | Concept] = ()
    if only is not None:
        changes, bugs = _returned(knowledge, set(only))
        descriptions.append("the results of a query")
    if focus is not None:
        found = find_focus(knowledge, focus)
        near_changes, near_bugs = _around(knowledge, found)
        changes, bugs = changes & near_changes, bugs & near_bugs
        if only is not None and not changes:
            raise NotFoundError(f"the query returned nothing about {one_line(focus)}")
        descriptions.insert(
            0, one_line(found[0].label if len(found) == 1 else f"{focus} ({len(found)} matches)")
        )
    own_changes = [change for iri, change in knowledge.changes.items() if iri in changes]
    own_bugs = [
        bug for iri, bug in knowledge.bugs.items() if iri in bugs and not changes.isdisjoint(bug.fixes)
    ]
    subjects = [thing for thing in found if not isinstance(thing, Change) or thing.iri in changes]
    touched = {file for change in own_changes for file in change.touches}
    iris = with_parents(
        touched | ({thing.iri for thing in found} & knowledge.components.keys()), knowledge.components
    )
    iris |= named_components(own_changes, own_bugs, knowledge.components)
    components = [knowledge.components[iri] for iri in sorted(iris)]
    return Part(own_changes, own_bugs, components, ", among ".join(descriptions), subjects, only is not None)


def _returned(knowledge: Knowledge, iris: set[str]) -> tuple[set[str], set[str]]:
    """The narrowest kind decides: in rows of a PR and its class, the class stands for no other PRs."""
    changes, bugs = iris & knowledge.changes.keys(), iris & knowledge.bugs.keys()
    if changes:
        return changes, bugs or {bug for iri in changes for bug in knowledge.changes[iri].bugs}
    if bugs:
        return _fixes(knowledge, bugs), bugs
    components = [component for iri, component in knowledge.components.items() if iri in iris]
    concepts = [concept for concept in knowledge.concepts.values() if concept.iri in iris]
    if components and concepts:
        bugs = _around(knowledge, components)[1] & _around(knowledge, concepts)[1]
        return _fixes(knowledge, bugs), bugs
    if components or concepts:
        return _around(knowledge, [*components, *concepts])
    projects = {key for key, project in knowledge.projects.items() if project.iri in iris}
    if not projects:
        raise NotFoundError(
            "the query returned no pull request, bug, component or class to draw; select one, such as ?pr"
        )
    changes = {iri for iri, change in knowledge.changes.items() if change.record.project in projects}
    return changes, set(knowledge.bugs)


def _around(
    knowledge: Knowledge, things: Collection[Change | Component | Concept]
) -> tuple[set[str], set[str]]:
    """The changes and bugs that belong to any of these things."""
    changes = _lineage(knowledge, [thing.iri for thing in things if isinstance(thing, Change)])
    bugs = {bug for iri in changes for bug in knowledge.changes[iri].bugs}
    places = _with_descendants(
        {thing.iri for thing in things if isinstance(thing, Component)},
        ((component.parent, iri) for iri, component in knowledge.components.items()),
    )
    classes = _with_descendants(
        {thing.id for thing in things if isinstance(thing, Concept)},
        ((concept.parent, name) for name, concept in knowledge.concepts.items()),
    )
    members = {
        iri
        for iri, bug in knowledge.bugs.items()
        if not places.isdisjoint(bug.affects)
        or any(claim.fact.id in classes for claim in (*bug.causes, *bug.symptoms))
    }
    for iri, change in knowledge.changes.items():
        touches = not change.sweeping and not places.isdisjoint(change.touches)
        if touches or any(fact.id in classes for fact in (*change.facts.causes, *change.facts.symptoms)):
            changes.add(iri)
    return changes | _fixes(knowledge, members), bugs | members


def _fixes(knowledge: Knowledge, bugs: Iterable[str]) -> set[str]:
    return {change for iri in bugs for change in knowledge.bugs[iri].fixes}


def _lineage(knowledge: Knowledge, starts: Collection[str]) -> set[str]:
    """A bundle ends the search: its other members have nothing to do with this one."""
    if not starts:
        return set()
    pairs = [(bug.fixes[0], iri) for bug in knowledge.bugs.values() for iri in bug.fixes[1:]]
    pairs += [
        (iri, edge.target)
        for iri, change in knowledge.changes.items()
        for edge in change.edges
        if edge.relation not in _LOOSE_RELATIONS and edge.target in knowledge.changes
    ]
    both_ways = [*pairs, *((second, first) for first, second in pairs)]
    return _with_descendants(
        set(starts),
        (pair for pair in both_ways if pair[0] in starts or knowledge.changes[pair[0]].role != "bundle"),
    )


def _with_descendants(roots: set[str], pairs: Iterable[tuple[str | None, str]]) -> set[str]:
    """The roots and all that (parent, child) pairs lead to from them."""
    if not roots:
        return roots
    children = defaultdict(list)
    for parent, child in pairs:
        children[parent].append(child)
    found, waiting = set(roots), list(roots)
    while waiting:
        new = set(children[waiting.pop()]) - found
        found |= new
        waiting += new
    return found
