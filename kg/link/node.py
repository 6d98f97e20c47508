"""A change while it is being linked."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from kg.model import Basis, Edge, Evidence, Facts, Mention, PullRequest, Relation

Role = Literal["original", "backport", "bundle", "revert", "reland"]


@dataclass(slots=True, eq=False)
class Node:
    position: int  # within its project, oldest first
    iri: str
    label: str
    record: PullRequest
    facts: Facts
    on_release: bool  # it landed on a release branch and not on the default one
    touches: tuple[str, ...] = ()  # IRIs of files
    edges: dict[tuple[Relation, str], Edge] = field(default_factory=dict)
    role: Role = "original"
    in_effect: bool = True
    sweeping: bool = False
    # Made when first needed, so that a bundle's files are not walked again for each member.
    _touched: frozenset[str] | None = None
    _files_by_name: dict[str, list[int]] | None = None
    has_story: bool = False  # it is one of the own fixes of a bug that is more than a guess
    adds_calls: tuple[tuple[str, Mention], ...] = ()
    removes_calls: tuple[tuple[str, Mention], ...] = ()
    modelled_on: tuple[tuple[str, Mention], ...] = ()
    # What its linking depended on, for the ledger.
    compared_lines: Collection[tuple[str, str]] = ()  # between a release and the default branch
    topics: Collection[str] = ()  # the names that were looked up for it or its bug

    @property
    def landed(self) -> bool:
        return self.record.landed

    def connect(
        self,
        relation: Relation,
        target: Node,
        basis: Basis,
        rule: str,
        evidence: Evidence | None = None,
        confidence: float = 1.0,
    ) -> None:
        self.add(
            Edge(relation, target.iri, target.label, basis, rule, target.record.number, evidence, confidence)
        )

    def add(self, edge: Edge) -> None:
        """Keep the first edge of each relation to a target, unless that was a guess."""
        known = self.edges.get((edge.relation, edge.target))
        if edge.target != self.iri and (known is None or (known.is_guess and not edge.is_guess)):
            self.edges[edge.relation, edge.target] = edge

    def certain(self, *relations: Relation) -> list[Edge]:
        """Its edges of these relations, guesses aside."""
        return [e for e in self.edges.values() if e.relation in relations and not e.is_guess]

    def has_certain(self, relation: Relation) -> bool:
        """Whether `certain` would give any, without walking all of a bundle's edges."""
        return any(e.relation == relation and not e.is_guess for e in reversed(self.edges.values()))

    def title_evidence(self) -> Evidence:
        return Evidence("title", self.record.title)

    def covers(self, other: Node) -> float | None:
        """The share of the other's files that this changes too; None where either's are unknown."""
        if not self.touches or not other.touches:
            return None
        return len(self._touched_set() & other._touched_set()) / len(other.touches)

    def files_named(self, name: str) -> list[int]:
        """The positions among the record's files of those with this name, in any folder."""
        if self._files_by_name is None:
            self._files_by_name = {}
            for at, file in enumerate(self.record.files):
                self._files_by_name.setdefault(file.path.rpartition("/")[2], []).append(at)
        return self._files_by_name.get(name, [])

    def _touched_set(self) -> frozenset[str]:
        if self._touched is None:
            self._touched = frozenset(self.touches)
        return self._touched
