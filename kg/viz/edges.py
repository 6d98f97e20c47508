"""The named edges of the network. A bug is no node there: the fix that stands for it carries its facts."""

import re
from collections.abc import Container, Iterator, Sequence
from enum import IntEnum
from statistics import mode
from typing import Literal, NamedTuple

from kg.model import Behaviour, Bug, Change, Knowledge
from kg.model.facts import PATH_KINDS
from kg.viz.counting import Tally
from kg.viz.part import Part

EdgeKind = Literal["class", "place", "fault", "model", "behaviour", "lineage", "hierarchy"]

_MOST_NAMED = 3  # of a fix's files, and of its other components, drawn unasked


class Detail(IntEnum):
    """How much room a picture needs before a change brings the ends of an edge with it."""

    OUTLINE = 0
    STORY = 1
    CONTEXT = 2
    ON_REQUEST = 3


class NamedEdge(NamedTuple):
    source: str  # an IRI
    name: str
    target: str
    kind: EdgeKind
    detail: Detail = Detail.ON_REQUEST
    is_guess: bool = False


class EdgeFinder:
    """Finds the edges of each change in a part of the graph. `elsewhere` are the changes of other shards."""

    def __init__(
        self, knowledge: Knowledge, part: Part, tally: Tally, elsewhere: Container[str] = ()
    ) -> None:
        self.elsewhere = elsewhere
        self._knowledge = knowledge
        self._tally = tally
        self.changes = {change.iri for change in part.changes}
        self._bugs = {bug.iri: bug for bug in part.bugs}

    def fixes_of(self, bug: Bug) -> list[str]:
        """The bug's fixes in the part. The one that stands for it comes first."""
        counted = self._tally.bugs.get(bug.iri)
        fixes = dict.fromkeys((counted.fix.iri, *bug.fixes) if counted else bug.fixes)
        return [iri for iri in fixes if iri in self.changes]

    def edges_of(self, change: Change) -> list[NamedEdge]:
        """One edge for each pair of ends. Changed files are left out, but for a fix's first few."""
        edges = list(self._lineage(change))
        for bug in (self._bugs[iri] for iri in change.bugs if iri in self._bugs):
            first = self.fixes_of(bug)[0]
            if first == change.iri:
                edges += self._facts(change, bug)
            elif not any(edge.target in bug.fixes for edge in edges):
                edges.append(NamedEdge(change.iri, "fixes the same bug as", first, "lineage", Detail.OUTLINE))
        if not change.bugs and (directory := self._main_directory(change.touches)):
            edges.append(NamedEdge(change.iri, "changes", directory, "place", Detail.OUTLINE))
        first_of_pair: dict[tuple[str, ...], NamedEdge] = {}
        for edge in edges:
            key = edge[:3] if edge.kind == "behaviour" else (edge.source, edge.target)
            kept = first_of_pair.setdefault(key, edge)
            if edge.detail < kept.detail:
                first_of_pair[key] = kept._replace(detail=edge.detail)
        return list(first_of_pair.values())

    def _lineage(self, change: Change) -> Iterator[NamedEdge]:
        for edge in sorted(change.edges, key=lambda edge: edge.relation == "mentions"):
            if (edge.target in self.changes or edge.target in self.elsewhere) and edge.target != change.iri:
                is_loose = edge.relation in ("mentions", "closes") or change.role == "bundle"
                detail = Detail.ON_REQUEST if is_loose else Detail.OUTLINE
                name = re.sub("[A-Z]", lambda capital: f" {capital[0].lower()}", edge.relation)
                yield NamedEdge(change.iri, name, edge.target, "lineage", detail, edge.is_guess)

    def _facts(self, fix: Change, bug: Bug) -> Iterator[NamedEdge]:
        """The more telling name for a pair of ends comes first."""
        concepts = self._knowledge.concepts
        for name, claims, detail in (
            ("cause", bug.causes, Detail.OUTLINE),
            ("symptom", bug.symptoms, Detail.CONTEXT),
        ):
            for fact in (claim.fact for claim in claims):
                yield NamedEdge(fix.iri, name, concepts[fact.id].iri, "class", detail, fact.is_guess)
        if bug.fault_in:
            yield NamedEdge(fix.iri, "fault in", bug.fault_in, "fault", Detail.STORY)
        for model, _ in fix.modelled_on:
            yield NamedEdge(fix.iri, "modelled on", model, "model", Detail.CONTEXT)
        yield from self._places(fix, bug)
        for behaviour in bug.behaviours:
            actor, target = behaviour.actor, behaviour.target
            yield NamedEdge(fix.iri, "affects", actor, "place", Detail.OUTLINE if target else Detail.STORY)
            if target and target != actor:
                yield NamedEdge(actor, behaviour_name(behaviour.told), target, "behaviour", Detail.OUTLINE)
        for name, calls in (("adds a call of", fix.adds_calls), ("removes a call of", fix.removes_calls)):
            yield from (NamedEdge(fix.iri, name, symbol, "place") for symbol, _ in calls)

    def _places(self, fix: Change, bug: Bug) -> Iterator[NamedEdge]:
        components = self._knowledge.components
        paths = [iri for iri in bug.affects if components[iri].kind in PATH_KINDS]
        owners = {components[iri].parent for iri in bug.affects}  # a method stands for its class
        named = [iri for iri in bug.affects if components[iri].kind not in PATH_KINDS]
        named.sort(key=lambda iri: (iri in owners, components[iri].kind != "backend"))
        if home := self._main_directory(paths) or bug.fault_in or next(iter((*paths, *named)), None):
            yield NamedEdge(fix.iri, "affects", home, "place", Detail.OUTLINE)
        for iri in paths[:_MOST_NAMED]:
            yield NamedEdge(fix.iri, "affects", iri, "place", Detail.CONTEXT)
        for rank, iri in enumerate(named):
            is_leading = rank < _MOST_NAMED and iri not in owners
            yield NamedEdge(
                fix.iri, "affects", iri, "place", Detail.CONTEXT if is_leading else Detail.ON_REQUEST
            )

    def _main_directory(self, paths: Sequence[str]) -> str | None:
        """The directory that holds most of the source files among these paths, or else most of them."""
        files = [file for file in map(self._knowledge.components.__getitem__, paths) if file.kind == "file"]
        homes = [file.parent for file in files if file.role == "source"] or [file.parent for file in files]
        if len(set(homes)) == 1:  # as for most changes
            return homes[0]
        return mode(filter(None, homes)) if homes else None


def behaviour_name(behaviour: Behaviour) -> str:
    """What stands between the actor and the target: `calls`, `does not call` or `should call`."""
    if behaviour.mood == "did":
        return re.sub(r"(?<=[^aeiou])ys$", "ies", re.sub(r"(?<=s)s$", "es", f"{behaviour.action}s"))
    return f"{'should' if behaviour.mood == 'should' else 'does not'} {behaviour.action}"
