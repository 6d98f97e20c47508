"""Knowledge as RDF. `ontology/core.ttl` defines the terms."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar
from urllib.parse import quote

from kg.model import Bug, Change, Component, Evidence, Fact, Knowledge, Mention, Opinion, Quote
from kg.ontology.files import ID, PREFIXES
from kg.store.terms import FALSE, TRUE, term, text, typed

T = TypeVar("T")

Pair = tuple[str, str]  # a predicate in prefixed form, and its object as N-Triples text


class Description(NamedTuple):
    """A node's triples with those of its evidence: the unit in which a store is updated."""

    iri: str
    ntriples: Callable[[], str]


class _Support(NamedTuple):
    """A fact about a node, and why it holds."""

    predicate: str
    value: str
    source: str
    basis: str
    rule: str
    confidence: float | None
    evidence: Evidence | None
    by: str | None = None


def describe(knowledge: Knowledge) -> Iterator[Description]:
    """Every node of the graph, once."""
    yield from describe_own(knowledge)
    yield from describe_shared(knowledge)


def describe_own(knowledge: Knowledge, only: Container[str] | None = None) -> Iterator[Description]:
    """The nodes that belong to one repository. `pack_knowledge` must hash all that their triples use."""

    def wanted(nodes: Mapping[str, T]) -> Iterable[T]:
        return nodes.values() if only is None else [node for iri, node in nodes.items() if iri in only]

    for project in wanted({project.iri: project for project in knowledge.projects.values()}):
        yield _plain(
            project.iri, [("rdf:type", term("kg:Repository")), *_texts(("rdfs:label", project.name))]
        )
    for change in wanted(knowledge.changes):
        yield Description(change.iri, partial(_change_triples, change, knowledge))
    for bug in wanted(knowledge.bugs):
        yield Description(bug.iri, partial(_bug_triples, bug, knowledge))
    for part in wanted(knowledge.components):
        if part.kind != "backend":
            yield Description(part.iri, partial(_component_triples, part, knowledge))


def describe_shared(knowledge: Knowledge) -> Iterator[Description]:
    """The nodes that other repositories may have too: backends, accounts and the targets of links."""
    for iri, part in knowledge.components.items():
        if part.kind == "backend":
            yield Description(iri, partial(_component_triples, part, knowledge))
    yield from _accounts(knowledge)
    yield from _unread_targets(knowledge)


def _plain(iri: str, pairs: Sequence[Pair]) -> Description:
    return Description(iri, partial(_lines, f"<{iri}>", pairs))


def _change_triples(change: Change, knowledge: Knowledge) -> str:
    touches = f"<{change.iri}> {term('kg:touches')}"
    own = _with_evidence(
        change.iri, _change_pairs(change, knowledge), _change_facts(change, knowledge), knowledge
    )
    for index, opinion in enumerate(change.facts.opinions, start=1):
        node = _part(change.iri, "opinion", index)
        own += _lines(f"<{change.iri}>", [("kg:opinion", node)])
        own += _lines(node, _opinion_pairs(opinion, knowledge))
    return own + "".join([f"{touches} <{path}> .\n" for path in change.touches])


def _bug_triples(bug: Bug, knowledge: Knowledge) -> str:
    own = _with_evidence(bug.iri, _bug_pairs(bug, knowledge), _bug_facts(bug, knowledge), knowledge)
    return own + "".join(_behaviour_triples(bug))


def _behaviour_triples(bug: Bug) -> Iterator[str]:
    for index, behaviour in enumerate(bug.behaviours, start=1):
        pairs = [
            ("rdf:type", term("kg:Behaviour")),
            ("kg:actor", f"<{behaviour.actor}>"),
            ("kg:mood", text(behaviour.told.mood)),
            ("kg:action", term(f"action:{behaviour.told.action}")),
        ]
        if behaviour.target:
            pairs.append(("kg:target", f"<{behaviour.target}>"))
        yield _lines(_part(bug.iri, "behaviour", index), pairs)


def _part(iri: str, kind: str, index: int) -> str:
    """A node that belongs to another."""
    return f"<{part_prefix(iri)}{kind}-{index}>"


def part_prefix(iri: str) -> str:
    """How the IRIs of a node's evidence and other parts begin."""
    return iri.replace("#", "%23") + "#"


def _component_triples(component: Component, knowledge: Knowledge) -> str:
    return _lines(f"<{component.iri}>", _component_pairs(component, knowledge))


def _with_evidence(iri: str, pairs: Iterable[Pair], facts: Iterable[_Support], knowledge: Knowledge) -> str:
    own = list(pairs)
    evidence_lines = []
    for index, support in enumerate(facts, start=1):
        node = _part(iri, "evidence", index)
        own += [(support.predicate, support.value), ("kg:evidence", node)]
        evidence_lines.append(_lines(node, _evidence_pairs(support, knowledge)))
    return _lines(f"<{iri}>", dict.fromkeys(own)) + "".join(evidence_lines)


def _lines(subject: str, pairs: Iterable[Pair]) -> str:
    return "".join([f"{subject} {term(predicate)} {value} .\n" for predicate, value in pairs])


def _evidence_pairs(support: _Support, knowledge: Knowledge) -> Iterator[Pair]:
    yield "rdf:type", term("kg:Evidence")
    yield "kg:property", term(support.predicate)
    if support.value.startswith("<"):  # a quote is its own value
        yield "kg:value", support.value
    yield "kg:basis", f'"{support.basis}"'
    yield "kg:rule", text(support.rule)
    yield from _texts(("kg:by", support.by))
    yield "prov:wasDerivedFrom", f"<{support.source}>"
    if support.confidence is not None:
        yield "kg:confidence", typed(f"{support.confidence:.2f}", "xsd:decimal")
    if quoted := support.evidence:
        yield "kg:field", f'"{quoted.field}"'
        yield "oa:exact", text(quoted.quote)
        yield "oa:start", typed(quoted.start, "xsd:integer")
        yield from _texts(("kg:path", quoted.path))
        if quoted.issue:
            edges = knowledge.changes[support.source].edges
            closed = {edge.target for edge in edges if edge.label.lower() == quoted.issue.lower()}
            yield from (("kg:issue", f"<{issue}>") for issue in sorted(closed))
        if support.confidence is not None:
            yield from _texts(("oa:prefix", quoted.prefix), ("oa:suffix", quoted.suffix))


def _texts(*pairs: tuple[str, str | None]) -> list[Pair]:
    return [(predicate, text(value)) for predicate, value in pairs if value]


def _times(*pairs: tuple[str, str | None]) -> list[Pair]:
    return [(predicate, typed(value, "xsd:dateTime")) for predicate, value in pairs if value]


def _repository(key: str, knowledge: Knowledge) -> list[Pair]:
    return [("kg:repository", f"<{knowledge.projects[key].iri}>")] if key else []


def predicate_name(name: str, *, guessed: bool) -> str:
    return f"likely{name[0].upper()}{name[1:]}" if guessed else name


def _supported(predicate: str, value: str, source: str, fact: Fact) -> _Support:
    return _Support(
        predicate, f"<{value}>", source, fact.basis, fact.rule, fact.confidence, fact.evidence, fact.by
    )


def _quoted(predicate: str, source: str, said: Quote) -> _Support:
    return _Support(predicate, text(said.text), source, said.basis, said.rule, None, said.evidence, said.by)


def _mentioned(predicate: str, component: str, source: str, why: Mention) -> _Support:
    return _Support(predicate, f"<{component}>", source, why.basis, why.rule, None, why.evidence)


def _change_pairs(change: Change, knowledge: Knowledge) -> Iterator[Pair]:
    record = change.record
    yield "rdf:type", term("kg:Change")
    if record.landed:
        yield "rdf:type", term("kg:LandedChange")
    if record.number is not None:
        yield "rdf:type", term("kg:PullRequest")
        yield "kg:number", typed(record.number, "xsd:integer")
    yield "dcterms:title", text(record.title)
    yield "dcterms:identifier", text(change.label)
    yield from _repository(record.project, knowledge)
    yield from _texts(
        ("dcterms:description", record.body), ("kg:state", record.state), ("kg:sha", record.sha)
    )
    yield from _texts(*(("kg:forgeLabel", label) for label in record.labels))
    yield from _times(("dcterms:created", record.created_at), ("kg:mergedAt", record.merged_at))
    if record.author:
        yield "dcterms:creator", f"<{_account_iri(record.host, record.author)}>"
    if landing := record.landing:
        yield from _texts(("kg:firstTag", landing.first_tag))
    if change.on_release and record.landed:
        branches = landing.branches if landing else (record.base,)
        yield from _texts(*(("kg:onBranch", branch) for branch in branches))
    if not change.in_effect:
        yield "kg:inEffect", FALSE


def _change_facts(change: Change, knowledge: Knowledge) -> Iterator[_Support]:
    for bug in change.bugs:
        predicate = "kg:" + predicate_name("fixes", guessed=knowledge.bugs[bug].guessed)
        yield _supported(predicate, bug, change.iri, _why_it_fixes(change))
    if not change.bugs:
        for cause in change.facts.causes:
            concept = knowledge.concepts[cause.id]
            if not cause.is_guess and not concept.in_product:
                yield _supported("kg:nonProductDefect", concept.iri, change.iri, cause)
    for edge in change.edges:
        predicate = "kg:" + predicate_name(edge.relation, guessed=edge.is_guess)
        value = f"<{edge.target}>"
        yield _Support(predicate, value, change.iri, edge.basis, edge.rule, edge.confidence, edge.evidence)
    story = change.facts.story
    if story.repair:
        yield _quoted("kg:repair", change.iri, story.repair)
    for kind in story.repair_kinds:
        yield _supported("kg:repairKind", PREFIXES["repair"] + kind.id, change.iri, kind)
    for name, component, why in repair_components(change):
        yield _mentioned(f"kg:{name}", component, change.iri, why)


def repair_components(change: Change) -> Iterator[tuple[str, str, Mention]]:
    """What a fix calls, no longer calls and takes as its model: each a predicate's name, an IRI and why."""
    for name, components in (
        ("addsCall", change.adds_calls),
        ("removesCall", change.removes_calls),
        ("modelledOn", change.modelled_on),
    ):
        yield from ((name, iri, why) for iri, why in components)


def _opinion_pairs(opinion: Opinion, knowledge: Knowledge) -> Iterator[Pair]:
    yield "rdf:type", term("kg:Opinion")
    yield from _texts(("kg:rater", opinion.rater), ("kg:by", opinion.by))
    if opinion.verdict:
        yield "kg:saysFix", TRUE if opinion.verdict.id == "Fix" else FALSE
    for name, facts in (("Cause", opinion.causes), ("Symptom", opinion.symptoms)):
        for fact in facts or ():
            yield f"kg:{'guesses' if fact.is_guess else 'says'}{name}", f"<{knowledge.concepts[fact.id].iri}>"


def _why_it_fixes(change: Change) -> Fact:
    """A backport or reland that does not call itself a fix is one through its link."""
    verdict = change.facts.verdict
    if not change.facts.is_fix or verdict.is_guess:
        for edge in change.edges:
            if edge.relation in ("backportOf", "relands", "importedFrom") and not edge.is_guess:
                return Fact("Fix", edge.basis, edge.confidence, edge.rule, edge.evidence)
    return verdict


def _bug_pairs(bug: Bug, knowledge: Knowledge) -> Iterator[Pair]:
    yield "rdf:type", term("kg:LikelyBug" if bug.guessed else "kg:Bug")
    if bug.landed and not bug.guessed:
        yield "rdf:type", term("kg:FixedBug")
    yield "kg:firstFix", f"<{bug.fixes[0]}>"
    yield from _repository(bug.project, knowledge)
    if bug.landed:
        yield from _times(("kg:fixedAt", bug.date))
    else:
        yield "kg:landed", FALSE
    for component in bug.affects:
        yield "kg:affects", f"<{component}>"


def _bug_facts(bug: Bug, knowledge: Knowledge) -> Iterator[_Support]:
    for name, claims in (("cause", bug.causes), ("symptom", bug.symptoms)):
        for claim in claims:
            predicate = "kg:" + predicate_name(name, guessed=bug.guessed or claim.fact.is_guess)
            yield _supported(predicate, knowledge.concepts[claim.fact.id].iri, claim.source, claim.fact)
    for source, trigger in bug.triggers:
        yield _quoted("kg:trigger", source, trigger)
    for component, source, why in bug.mentions:
        yield _mentioned("kg:affects", component, source, why)
    if bug.explanation:
        yield _quoted("kg:explanation", *bug.explanation)
    if bug.fault_in and bug.fault_mention:
        yield _mentioned("kg:faultIn", bug.fault_in, *bug.fault_mention)
    for index, behaviour in enumerate(bug.behaviours, start=1):
        node, told = _part(bug.iri, "behaviour", index), behaviour.told
        yield _Support("kg:behaviour", node, behaviour.source, "stated", told.rule, None, told.evidence)


def _component_pairs(component: Component, knowledge: Knowledge) -> Iterator[Pair]:
    yield "rdf:type", term("kg:Component")
    yield "rdf:type", term(f"kg:{component.kind.title()}")
    yield "rdfs:label", text(component.label)
    yield from _repository(component.project, knowledge)
    yield from _texts(*(("kg:formerLabel", label) for label in component.former_labels))
    if component.parent:
        yield "kg:partOf", f"<{component.parent}>"
    if component.deleted:
        yield "kg:deleted", TRUE
    if component.role != "source":
        yield "kg:role", text(component.role)


@lru_cache(maxsize=1 << 14)
def _account_iri(host: str, name: str) -> str:
    return f"{ID}account/{quote(host, safe='')}/{quote(name, safe='')}"


def _accounts(knowledge: Knowledge) -> Iterator[Description]:
    records = (change.record for change in knowledge.changes.values())
    for host, name in dict.fromkeys((record.host, record.author) for record in records if record.author):
        pairs = [("rdf:type", term("foaf:OnlineAccount")), ("foaf:accountName", text(name))]
        yield _plain(_account_iri(host, name), pairs)


def _unread_targets(knowledge: Knowledge) -> Iterator[Description]:
    edges = (edge for change in knowledge.changes.values() for edge in change.edges)
    for edge in {edge.target: edge for edge in edges if edge.target not in knowledge.changes}.values():
        number: Sequence[Pair] = [("kg:number", typed(edge.number, "xsd:integer"))] if edge.number else []
        yield _plain(edge.target, [("dcterms:identifier", text(edge.label)), *number])
