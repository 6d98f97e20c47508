"""The step that turns candidates into a record's facts."""

from spacy.tokens import Doc

from kg.extract import thresholds
from kg.extract.clauses import MatchedText
from kg.extract.negation import mark_stance, note_stance
from kg.extract.resolver.decisions import Decisions
from kg.extract.resolver.evidence import evident_classes
from kg.extract.resolver.issues import with_issue_classes
from kg.extract.resolver.opinions import components_or_opinion, with_opinions
from kg.extract.resolver.ranking import Ranking
from kg.extract.resolver.statements import denied_classes
from kg.extract.resolver.story import settle_story
from kg.extract.resolver.triggers import settle_triggers
from kg.extract.resolver.verdict import settle_verdict
from kg.extract.results import publish
from kg.extract.spans import CLASSES, findings_in, users_components, users_triggers
from kg.extract.state import DocState, state_of
from kg.model import Fact, Facts, Mention, Story
from kg.ontology.lexicon import Lexicon


class Resolver:
    """The step `resolver`: sets `doc._.facts`, and leaves in `doc.spans["sc"]` the spans that it kept."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._users_rules = lexicon.rules_open_to_users()

    def __call__(self, doc: Doc) -> Doc:
        state = state_of(doc)
        self._take_in_spans(doc, state)
        state.decisions = decisions = Decisions()
        verdict, reason = settle_verdict(state)
        decisions.remark("verdict", verdict, reason)
        for other in (*state.verdicts, *(opinion.verdict for opinion in state.opinions)):
            if other and (other.id, other.rule) != (verdict.id, verdict.rule):
                decisions.drop("verdict", other, f"{verdict.rule} ranks higher: {reason}")
        evident = evident_classes(state, self._lexicon, decisions)
        is_fix = verdict.id == "Fix"
        causes, symptoms = (
            self._classes(kind, evident, is_fix, state, decisions) for kind in ("cause", "symptom")
        )
        story = settle_story(state, decisions) if is_fix else Story()
        facts = Facts(
            verdict=verdict,
            causes=tuple(causes),
            symptoms=tuple(symptoms),
            triggers=settle_triggers(state, is_fix, decisions),
            components=components_or_opinion(_components(state, story), state.opinions, decisions),
            links=tuple(state.links),
            story=story,
        )
        publish(doc, state, facts, decisions)
        return doc

    def _take_in_spans(self, doc: Doc, state: DocState) -> None:
        """A user's step may have added spans, removed some, or changed what is negated."""
        if not state.is_shown:  # as in a build, which runs no step of a user's
            return
        state.components += users_components(doc, state)
        if not state.findings and not doc.spans.get(CLASSES):
            return
        state.triggers += users_triggers(doc, state)
        earlier = set(state.findings)
        pairs = findings_in(doc, state, self._lexicon)
        state.stances = {}
        for span, finding in pairs:
            if state.reads_negation and finding not in earlier:
                mark_stance(MatchedText(state), span, finding)
            note_stance(state, span, finding)
            signal = finding.signal
            if (
                finding not in state.stances
                and signal.in_product
                and signal.name not in self._lexicon.signals
            ):
                # The verdict's rules may have run before this span came, and a described defect makes a fix.
                quote = state.evidence(*state.characters(finding.span))
                state.verdicts.append(Fact("Fix", "stated", finding.confidence, signal.name, quote))
        present = {finding for _, finding in pairs}
        state.findings = [finding for finding in state.findings if finding in present]

    def _classes(
        self, kind: str, evident: list[Fact], is_fix: bool, state: DocState, decisions: Decisions
    ) -> list[Fact]:
        facts = []
        for fact in evident:
            concept = self._lexicon.concepts[fact.id]
            if concept.kind == kind and concept.in_product == is_fix:
                facts.append(fact)
            elif concept.kind == kind:
                decisions.drop(
                    kind, fact, "the change repairs the product" if is_fix else "the change is no fix"
                )
        if not is_fix and not state.opinions:
            return facts
        if not is_fix:
            for answer in (each for each in state.opinions if each.basis == "model"):
                for fact in (answer.causes if kind == "cause" else answer.symptoms) or ():
                    decisions.drop(kind, fact, "the change is no fix")
            return with_opinions(kind, facts, [o for o in state.opinions if o.basis == "curated"], decisions)
        facts = with_issue_classes(kind, facts, state, self._lexicon, decisions)
        if chances := state.probabilities.get(kind):
            ranking = Ranking(kind, chances.without(denied_classes(state)), decisions)
            if kind == "cause":
                facts = ranking.causes(facts, state.diff, self._is_trusted)
            else:
                facts = facts or ranking.guess(thresholds.FOR_SYMPTOM_GUESS)
        return with_opinions(kind, facts, state.opinions, decisions) if state.opinions else facts

    def _is_trusted(self, fact: Fact) -> bool:
        """The classifier never saw a user's words, and has nothing to add to a class's very name."""
        if fact.rule in self._users_rules:
            return True
        signal = self._lexicon.signals.get(fact.rule)
        if signal is None:
            return fact.basis == "stated"  # a user's span
        in_thread = fact.evidence is not None and fact.evidence.field == "comment"
        return signal.confidence >= thresholds.NAMING_SIGNAL and (
            in_thread or fact.confidence >= thresholds.NAMED_IN_PASSING
        )


def _components(state: DocState, story: Story) -> list[Mention]:
    """What the text names comes first. A bug affects the component that held its fault."""
    components = sorted(state.components, key=lambda each: each.rule == "changed-function")
    if fault := story.fault_in:
        known = {(each.name, each.kind) for each in components}
        known.update((file.path, "file") for file in state.record.files)
        if (fault.name, fault.kind) not in known:
            components.append(fault)
    return components
