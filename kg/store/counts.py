"""The headline figures of a graph."""

from collections.abc import Iterable

from msgspec.structs import astuple

from kg.model import Knowledge
from kg.store.manifest import Counts


def count(knowledge: Knowledge) -> Counts:
    landed = [bug for bug in knowledge.bugs.values() if bug.landed and knowledge.in_product(bug)]
    causes = [{claim.fact.is_guess for claim in bug.causes} for bug in landed if not bug.guessed]
    changes = knowledge.changes.values()
    return Counts(
        changes=len(changes),
        pull_requests=sum(change.record.number is not None for change in changes),
        components=len(knowledge.components),
        links=sum(len(change.edges) for change in changes),
        likely_bugs=len(landed) - len(causes),
        bugs=len(causes),
        with_cause=sum(False in guessed for guessed in causes),
        with_guess=causes.count({True}),
        unclassified=causes.count(set()),
    )


def add_up(parts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*map(astuple, parts), strict=True)))


def negated(counts: Counts) -> Counts:
    return Counts(*(-figure for figure in astuple(counts)))
