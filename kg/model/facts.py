"""What extraction finds in one record."""

from typing import Literal

from kg.model.base import Frozen

Basis = Literal["curated", "stated", "patch", "model", "inferred"]
Mood = Literal["did", "omitted", "should"]
ComponentKind = Literal["symbol", "file", "directory", "backend", "area", "layer"]
PATH_KINDS = ("file", "directory")
Relation = Literal[
    "closes", "reverts", "relands", "backportOf", "importedFrom", "introducedBy", "followsUp", "mentions"
]

# Rules whose links only the whole history can settle.
STACKED = "stacked-number"  # `(#41)` ends a subject: an original on a release branch, else anything
ADAPTED = "adapted-patch"  # a backport with its original's title and files, but only some of its lines
FRAGMENT = "some-lines"  # a change whose lines are only a part of a larger one
DESCRIBED = "described-in-title"  # the rest of the title may be another change's title, or just words
LISTED = "listed-member"  # a bundle lists it, perhaps under another repository's number
PARTIAL = "partial-revert"


class Evidence(Frozen, frozen=True):
    """A quote and its place: `quote` is `[start:end]` of that field's text, in code points."""

    field: Literal["title", "body", "comment", "excerpt", "issue", "label", "path", "patch", "head", "note"]
    quote: str
    start: int = 0
    index: int = 0  # which comment, closed issue, label or file
    prefix: str = ""  # the rest of the sentence, before and after the quote
    suffix: str = ""
    path: str | None = None  # the file, for a patch
    issue: str | None = None  # `acme/lib#7`, where the field is an issue

    @property
    def end(self) -> int:
        return self.start + len(self.quote)


class Fact(Frozen, frozen=True):
    """A cause, a symptom, or the verdict on whether a record is a fix."""

    id: str  # a concept's id; `Fix` or `NotFix` for a verdict
    basis: Basis
    confidence: float
    rule: str
    evidence: Evidence | None = None
    tentative: bool = False  # too unlikely to count: `kg extract` shows it, the graph does not
    by: str | None = None  # the language model or the person that says so
    unsure: bool = False  # a language model's answer that counts only as a guess

    @property
    def is_guess(self) -> bool:
        """A guess has its own predicates in the graph, such as `kg:likelyCause`."""
        return self.basis == "inferred" or self.unsure


class Quote(Frozen, frozen=True):
    """Words of the record that are themselves the fact: a trigger, an explanation or a repair."""

    evidence: Evidence
    rule: str
    basis: Basis = "stated"
    by: str | None = None  # the language model that chose them

    @property
    def text(self) -> str:
        return self.evidence.quote


class Mention(Frozen, frozen=True):
    """A component as one record names or changes it."""

    name: str
    kind: ComponentKind
    basis: Basis
    rule: str
    evidence: Evidence | None = None


class Target(Frozen, frozen=True):
    """Whatever the text says about the other end of a link."""

    repo: str | None = None  # None: the record's own repository
    number: int | None = None
    sigil: Literal["#", "!"] = "#"
    host: str | None = None  # None: the record's own host
    sha: str | None = None
    title: str | None = None
    revision: str | None = None  # Phabricator's `D123`


class Link(Frozen, frozen=True):
    relation: Relation
    target: Target
    basis: Basis
    rule: str
    evidence: Evidence | None = None
    confidence: float = 1.0


class Behaviour(Frozen, frozen=True):
    """What a component did wrongly, left undone, or should do."""

    actor: Mention
    mood: Mood
    action: str  # the notation of a concept in the scheme of actions
    target: Mention | None
    rule: str
    evidence: Evidence


class Story(Frozen, frozen=True):
    """What happened, as one record tells it. Only a fix has one."""

    explanation: Quote | None = None
    repair: Quote | None = None
    fault_in: Mention | None = None
    behaviours: tuple[Behaviour, ...] = ()
    repair_kinds: tuple[Fact, ...] = ()  # the id is a notation in the scheme of repairs, the rule an edit
    adds_calls: tuple[Mention, ...] = ()
    removes_calls: tuple[Mention, ...] = ()
    modelled_on: tuple[Mention, ...] = ()


class Opinion(Frozen, frozen=True):
    """One language model's or one person's reading of a record. None means that it does not say."""

    verdict: Fact | None = None
    causes: tuple[Fact, ...] | None = None
    symptoms: tuple[Fact, ...] | None = None
    explanation: Quote | None = None
    repair: Quote | None = None
    trigger: Quote | None = None
    basis: Basis = "model"  # `curated` for a person's, and `inferred` for the extractor's own
    by: str | None = None  # the model's or the person's name
    components: tuple[Mention, ...] | None = None  # only a correction in `kg.toml` names these

    @property
    def rater(self) -> str:
        """Whose it is: a `person`'s, a `model`'s or the `extractor`'s."""
        return {"curated": "person", "model": "model"}.get(self.basis, "extractor")


class Facts(Frozen, frozen=True):
    """Causes and symptoms come most likely first."""

    verdict: Fact
    causes: tuple[Fact, ...] = ()
    symptoms: tuple[Fact, ...] = ()
    triggers: tuple[Quote, ...] = ()
    components: tuple[Mention, ...] = ()
    links: tuple[Link, ...] = ()
    story: Story = Story()
    opinions: tuple[Opinion, ...] = ()  # if anyone gave one: the extractor's own, then all the others

    @property
    def is_fix(self) -> bool:
        return self.verdict.id == "Fix"

    def is_curated(self, part: str) -> bool:
        """Whether a person has given the `causes`, `symptoms` or `components`, if only as none."""
        return any(each.basis == "curated" and getattr(each, part) is not None for each in self.opinions)
