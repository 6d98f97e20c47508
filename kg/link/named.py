"""The components that bugs and fixes refer to."""

from collections.abc import Iterable, Mapping

from kg.model import Bug, Change, Component


def named_components(
    changes: Iterable[Change], bugs: Iterable[Bug], components: Mapping[str, Component]
) -> set[str]:
    """By IRI, with all above them. The files that a change merely touches are left out."""
    named: set[str] = set()
    for bug in bugs:
        named.update(bug.affects)
        named.update(iri for each in bug.behaviours for iri in (each.actor, each.target) if iri)
    for change in changes:
        if change.bugs:
            named.update(iri for iri, _ in change.modelled_on + change.adds_calls + change.removes_calls)
    return with_parents(named, components)


def with_parents(iris: set[str], components: Mapping[str, Component]) -> set[str]:
    found: set[str] = set()
    while iris:
        found |= iris
        iris = {parent for iri in iris if (parent := components[iri].parent)} - found
    return found
