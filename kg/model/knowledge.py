"""The linked graph: what RDF, the questions and the page are all made from."""

from collections.abc import Iterable
from typing import Literal

from kg.model.base import Frozen
from kg.model.facts import Basis, Behaviour, ComponentKind, Evidence, Fact, Facts, Mention, Quote, Relation
from kg.model.records import History, PullRequest


class Concept(Frozen, frozen=True):
    """A cause, a group of causes, or a symptom."""

    id: str
    iri: str
    kind: Literal["cause", "symptom"]
    label: str
    label_zh: str | None = None
    definition: str = ""
    parent: str | None = None  # the id of the broader concept
    in_product: bool = True  # false for defects of tests and docs, which rankings leave out
    urgent: bool = False  # a release should get such fixes first
    shows_as: tuple[str, ...] = ()  # the ids of its usual symptoms


class Project(Frozen, frozen=True):
    key: str  # PullRequest.project
    iri: str
    name: str | None = None  # owner/name, in its best spelling
    history: History | None = None  # without `live_paths`


class Component(Frozen, frozen=True):
    iri: str
    kind: ComponentKind
    label: str  # a file's or directory's latest path, or the name
    project: str  # empty for a backend, which all projects share
    parent: str | None = None  # IRI: a file's directory, a method's class
    former_labels: tuple[str, ...] = ()  # earlier paths and other spellings
    deleted: bool = False
    role: Literal["source", "build", "test", "docs", "vendored", "generated"] = "source"


class Edge(Frozen, frozen=True):
    """A link whose target has an IRI. The target is a `Change` only if it was read."""

    relation: Relation
    target: str
    label: str  # how people write the target: `acme/lib#37`
    basis: Basis
    rule: str
    number: int | None = None
    evidence: Evidence | None = None
    confidence: float = 1.0

    @property
    def is_guess(self) -> bool:
        return self.basis == "inferred"


class Change(Frozen, frozen=True):
    """One node: everything that the sources say about one PR or direct commit."""

    iri: str
    label: str  # `acme/lib#41`, `acme/lib!41`, `acme/lib@9f2c1ab`; the repository only if known
    record: PullRequest  # without patches; `number` is None unless the node is that PR
    facts: Facts  # corrected, without tentative guesses, components or links
    role: Literal["original", "backport", "bundle", "revert", "reland"] = "original"
    edges: tuple[Edge, ...] = ()
    touches: tuple[str, ...] = ()  # IRIs of the files it changed
    bugs: tuple[str, ...] = ()  # IRIs of the bugs it fixes
    in_effect: bool = True  # false while a revert of it stands
    sweeping: bool = False  # changes so many files that it says nothing about any one
    on_release: bool = False  # it landed on, or aims at, a release branch and not the default one
    # The components of `facts.story`, each as (IRI, why).
    adds_calls: tuple[tuple[str, Mention], ...] = ()
    removes_calls: tuple[tuple[str, Mention], ...] = ()
    modelled_on: tuple[tuple[str, Mention], ...] = ()


class Claim(Frozen, frozen=True):
    """A cause or symptom of a bug, and the change that supports it."""

    fact: Fact
    source: str


class LinkedBehaviour(Frozen, frozen=True):
    """A behaviour whose actor and target have IRIs, and the change that tells of it."""

    actor: str
    target: str | None
    source: str
    told: Behaviour  # with the mood, the action and the quote


class Bug(Frozen, frozen=True):
    """One defect, however many backports and relands repaired it."""

    iri: str
    project: str
    fixes: tuple[str, ...]  # IRIs of changes; the first one fixed it first
    date: str | None = None
    causes: tuple[Claim, ...] = ()  # one a concept, best first; guesses included
    symptoms: tuple[Claim, ...] = ()
    triggers: tuple[tuple[str, Quote], ...] = ()  # (change, quote)
    explanation: tuple[str, Quote] | None = None  # (change, quote)
    fault_in: str | None = None  # the IRI of the component that held the fault
    fault_mention: tuple[str, Mention] | None = None  # (change, why it is `fault_in`)
    behaviours: tuple[LinkedBehaviour, ...] = ()
    repair: tuple[str, Quote] | None = None  # (change, quote) of the first fix that describes itself
    affects: tuple[str, ...] = ()  # IRIs of components
    mentions: tuple[tuple[str, str, Mention], ...] = ()  # (component, change, why), files aside
    guessed: bool = False  # only the classifier says that this was a fix
    landed: bool = True  # false if every fix is known to be open or abandoned


class Knowledge(Frozen, frozen=True):
    """Concepts are keyed by id, projects by key and the rest by IRI, each in a fixed order."""

    concepts: dict[str, Concept]
    projects: dict[str, Project]
    changes: dict[str, Change]
    bugs: dict[str, Bug]
    components: dict[str, Component]

    @classmethod
    def joined(cls, concepts: dict[str, Concept], parts: Iterable["Knowledge"]) -> "Knowledge":
        """One graph of those of several repositories."""
        whole = sorted(parts, key=lambda part: list(part.projects))
        return cls(
            concepts,
            {key: project for part in whole for key, project in part.projects.items()},
            {iri: change for part in whole for iri, change in part.changes.items()},
            {iri: bug for part in whole for iri, bug in part.bugs.items()},
            {iri: component for part in whole for iri, component in part.components.items()},
        )

    def in_product(self, bug: Bug) -> bool:
        """False if all its causes are defects of tests or docs. Guesses count only where they are all."""
        known = [claim for claim in bug.causes if not claim.fact.is_guess] or bug.causes
        return not known or any(self.concepts[claim.fact.id].in_product for claim in known)

    def spell_out(self, behaviour: LinkedBehaviour) -> str:
        """A behaviour as actor, mood, action and target: `PadPlugin did call terminate`."""
        words = [self.components[behaviour.actor].label, behaviour.told.mood, behaviour.told.action]
        return " ".join([*words, self.components[behaviour.target].label] if behaviour.target else words)
