"""The rows of the page's changes, components and bugs. `data.js` reads them."""

import re
from collections.abc import Mapping

import msgspec
from xxhash import xxh3_128_digest

from kg.model import Bug, Change, Claim, Component, Edge, Evidence, Fact, Knowledge, Mention, Quote
from kg.ontology.files import ID
from kg.text.escaping import printable
from kg.viz.counting import Tally
from kg.viz.edges import EdgeFinder, NamedEdge, behaviour_name
from kg.viz.network import short_label
from kg.viz.numbering import Numbering
from kg.viz.part import Part

Row = tuple[object, ...]

_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)


def as_json(value: object) -> bytes:
    """JSON that can stand inside a script element."""
    text = msgspec.json.encode(value)
    if not text.isascii() or b"\x7f" in text:
        text = printable(text.decode()).encode()
    return text.replace(b"<", b"\\u003c")


def row_keys(part: Part, finder: EdgeFinder, digests: Mapping[str, bytes]) -> dict[str, bytes]:
    """By a node's IRI, a hash of all that its row is made from. `digests` lacks only the backends.

    A file's role and directory follow from its IRI, and so need no mention.
    """
    encode, bugs, changes = msgspec.msgpack.Encoder().encode, {}, {}
    for bug in part.bugs:
        nodes = filter(None, map(digests.get, (bug.iri, *bug.fixes, *bug.affects)))
        bugs[bug.iri] = xxh3_128_digest(b"".join(nodes))
    for change in part.changes:
        key = digests[change.iri]
        if change.edges or change.bugs:
            held = [(each.target in finder.changes, each.target in finder.elsewhere) for each in change.edges]
            key = xxh3_128_digest(encode((key, held, [bugs[iri] for iri in change.bugs])))
        changes[change.iri] = key
    return changes | bugs | {each.iri: digests.get(each.iri) or encode(each) for each in part.components}


class RowWriter:
    def __init__(self, knowledge: Knowledge, tally: Tally, finder: EdgeFinder, numbering: Numbering) -> None:
        self._knowledge = knowledge
        self._tally = tally
        self._finder = finder
        self._changes = finder.changes
        self._numbering = numbering
        self._node = numbering.nodes.__getitem__

    def write(self, node: Change | Component | Bug) -> bytes:
        if isinstance(node, Component):
            return as_json(self._component(node))
        return as_json(self._change(node) if isinstance(node, Change) else self._bug(node))

    def _component(self, component: Component) -> Row:
        return (
            self._numbering.packed_iri(component.iri),
            component.kind,
            component.label,
            self._numbering.projects.get(component.project) if component.kind != "backend" else None,
            self._node(component.parent) if component.parent else None,
            component.former_labels,
            int(component.deleted),
        )

    def _change(self, change: Change) -> Row:
        record, facts, title = change.record, change.facts, change.record.title
        address = self._address(change)
        return (
            self._numbering.packed_iri(change.iri),
            self._numbering.projects[record.project],
            short_label(change),
            title,
            _day(record.merged_at or record.created_at),
            record.state,
            record.author,
            address == change.iri or address,
            change.role if change.in_effect else "reverted",
            list(map(self._node, change.touches)),
            _fact(facts.verdict, title) if facts.is_fix or facts.verdict.evidence else None,
            [_fact(fact, title) for fact in (*facts.causes, *facts.symptoms)],
            [self._link(edge, title) for edge in change.edges],
            [self._edge(edge, change) for edge in self._finder.edges_of(change)],
            self._repair(change),
        )

    def _repair(self, change: Change) -> Row | None:
        """What the diff shows of a repair, and what the fix takes as its model."""
        kinds = [_fact(kind, change.record.title) for kind in change.facts.story.repair_kinds]
        named = [
            [self._mention(iri, change.iri, mention) for iri, mention in components]
            for components in (change.adds_calls, change.removes_calls, change.modelled_on)
        ]
        return (kinds, *named) if kinds or any(named) else None

    def _address(self, change: Change) -> str | None:
        record = change.record
        if record.url and _WEB_ADDRESS.fullmatch(record.url):
            return record.url
        project = self._knowledge.projects.get(record.project)
        if record.number is None and record.sha and project and _is_address(project.iri):
            return f"{project.iri}/commit/{record.sha}"
        return change.iri if _is_address(change.iri) else None

    def _link(self, edge: Edge, title: str) -> Row:
        target = edge.target if edge.target in self._finder.elsewhere else self._change_if_held(edge.target)
        address = edge.target if target is None and _is_address(edge.target) else None
        return edge.relation, target, edge.label, address, edge.basis, _quote(edge.evidence, title)

    def _edge(self, edge: NamedEdge, change: Change) -> Row:
        """Its type, its target and, unless that is the change, its source."""
        source, name, iri, kind, detail, is_guess = edge
        target = iri if kind == "lineage" and iri not in self._changes else self._node(iri)
        row = self._numbering.edge_types[name, kind, detail, is_guess], target
        return row if source == change.iri else (*row, self._node(source))

    def _bug(self, bug: Bug) -> Row:
        """A bug that no ranking counts has None for its places."""
        places = self._tally.places.get(bug.iri)
        return (
            self._numbering.packed_iri(bug.iri),
            list(map(self._node, self._finder.fixes_of(bug))),
            _day(bug.date),
            int(bug.guessed),
            None if places is None else list(map(self._node, places)),
            [self._claim(claim) for claim in (*bug.causes, *bug.symptoms)],
            [self._mention(*mention) for mention in bug.mentions],
            self._story(bug),
        )

    def _story(self, bug: Bug) -> Row | None:
        behaviours = [
            (
                self._node(each.actor),
                behaviour_name(each.told),
                each.target and self._node(each.target),
                self._quote_from(each.source, each.told.evidence),
                self._change_if_held(each.source),
            )
            for each in bug.behaviours
        ]
        story = (
            bug.explanation and self._words(*bug.explanation),
            bug.fault_in and bug.fault_mention and self._mention(bug.fault_in, *bug.fault_mention),
            [self._words(*trigger) for trigger in bug.triggers],
            bug.repair and self._words(*bug.repair),
            behaviours,
        )
        return story if any(story) else None

    def _words(self, source: str, words: Quote) -> Row:
        return (
            words.basis,
            words.by,
            self._quote_from(source, words.evidence),
            self._change_if_held(source),
        )

    def _claim(self, claim: Claim) -> Row:
        fact = claim.fact
        return fact.id, fact.basis, fact.is_guess, self._change_if_held(claim.source)

    def _mention(self, iri: str, source: str, mention: Mention) -> Row:
        quote = self._quote_from(source, mention.evidence) if mention.basis != "patch" else None
        return self._node(iri), mention.basis, quote, self._change_if_held(source)

    def _quote_from(self, source: str, evidence: Evidence | None) -> Row | None:
        title = self._knowledge.changes[source].record.title if source in self._changes else None
        return _quote(evidence, title)

    def _change_if_held(self, iri: str) -> int | None:
        return self._node(iri) if iri in self._changes else None


def _fact(fact: Fact, title: str) -> Row:
    return (
        fact.id,
        fact.basis,
        fact.is_guess,
        round(fact.confidence, 2),
        _quote(fact.evidence, title),
        fact.by,
    )


def _quote(evidence: Evidence | None, title: str | None) -> Row | None:
    """Most quotes stand in the title, which the page already has: those are just a start and an end."""
    if evidence is None:
        return None
    if evidence.field == "title" and title and title[evidence.start : evidence.end] == evidence.quote:
        return evidence.start, evidence.end
    return evidence.field, evidence.prefix, evidence.quote, evidence.suffix, evidence.path or evidence.issue


def _day(time: str | None) -> str | None:
    return time[:10] if time else None


def _is_address(iri: str) -> bool:
    return iri.startswith("https://") and not iri.startswith(ID)
