"""Cut sentences where their role changes, and give each clause its role."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from spacy.tokens import Doc

from kg.extract import thresholds
from kg.extract.resolver.verdict import settle_verdict
from kg.extract.spans import spans_at
from kg.extract.spelling import Speller
from kg.extract.state import Hit, state_of
from kg.extract.story.names import NameReader
from kg.extract.story.repair_wording import Wording, announcement, repair_wording
from kg.extract.story.sentences import Sentence, is_substantial, outer_tokens, read_sentences, title_of
from kg.extract.story.subjects import Subject, find_subjects, has_predicate
from kg.extract.story.words import Prose, StoryWords
from kg.ontology.lexicon import Lexicon

Role = Literal["fault", "effect", "trigger", "repair", "test", "guess", "none"]

_LEAD_IN_WORDS = 14  # a longer sentence says something before its colon
_PAUSES = frozenset((",", ":", "—", "–"))


@dataclass(frozen=True, slots=True)
class Clause:
    start: int
    end: int
    sentence: Sentence
    role: Role
    weight: float = 0.0  # of all that makes a complaint of it
    rule: str = ""  # by which it got its role
    subjects: Sequence[Subject] = ()  # of a statement

    @property
    def span(self) -> Hit:
        return self.start, self.end


class RoleFinder:
    """The step `roles`: fills `doc.spans["roles"]` with the clauses of a fix. A guessed fix is not read."""

    def __init__(self, lexicon: Lexicon, speller: Speller) -> None:
        self._words = StoryWords(lexicon, speller)
        self._names = NameReader(lexicon)

    def __call__(self, doc: Doc) -> Doc:
        state = state_of(doc)
        verdict, _ = settle_verdict(state)
        if verdict.id == "Fix" and not verdict.is_guess:
            prose = state.story.prose = Prose(state, self._words)
            sentences = read_sentences(prose)
            stretches = [
                title_of(prose),
                *((each.start, each.end) for each in sentences if each.voice != "title"),
            ]
            prose.names = self._names.read(prose, stretches, state.components)
            prose.possible_names = self._names.with_plain(prose, stretches)
            clauses = state.story.clauses = _read_clauses(prose, sentences)
            if state.is_shown:
                places = [(*state.characters(each.span), each.role) for each in clauses]
                doc.spans["roles"] = spans_at(doc, places)
        return doc


def _read_clauses(prose: Prose, sentences: Sequence[Sentence]) -> list[Clause]:
    clauses = [clause for sentence in sentences for clause in _clauses(prose, sentence)]
    clauses = [clause for clause in clauses if clause.start < clause.end]  # a connective may be all of it
    for at, (clause, later) in enumerate(pairwise(clauses)):
        if _is_blamed(prose, clause, later):
            clauses[at] = replace(
                clause, role="fault", weight=max(clause.weight, thresholds.BLAMED), rule="blamed-next"
            )
    return clauses


def _is_blamed(prose: Prose, clause: Clause, later: Clause) -> bool:
    """A plain statement is the fault where the next one goes on with `This crashes` or `, so do that`."""
    if clause.rule != "statement" or clause.sentence.paragraph != later.sentence.paragraph:
        return False
    if later.role == "repair":
        return later.rule in ("therefore", "remedy", "fixed-by") or clause.weight >= thresholds.PAST_TENSE
    return later.role in ("fault", "effect") and prose.after(later.start, "Outcome") is not None


def _clauses(prose: Prose, sentence: Sentence) -> Iterator[Clause]:
    whole = sentence.start, sentence.end
    if sentence.is_question or sentence.heading == "TestHeading":
        yield Clause(*whole, sentence, "guess" if sentence.is_question else "test")
        return
    lead_in: Clause | None = None
    for span, wording in _runs(prose, sentence):
        if wording is None:
            if lead_in:
                yield lead_in
            lead_in = _statement(prose, span, sentence)
        elif wording.rule == "announcement":
            yield from filter(None, (lead_in, _announced(prose, span, sentence)))
            lead_in = None
        else:
            if lead_in and lead_in.weight < thresholds.LEAST_FAULT / 2 and wording.rule != "therefore":
                span, wording = (lead_in.start, span[1]), wording._replace(start=lead_in.start)
            elif lead_in:
                yield lead_in
            lead_in = None
            yield _repair(prose, (wording.start, span[1]), sentence, wording)
    if lead_in:
        yield lead_in


def _runs(prose: Prose, sentence: Sentence) -> Iterator[tuple[Hit, Wording | None]]:
    """A repair runs on until a reason is given for it, and anything else until a repair opens."""
    cuts = {sentence.start, sentence.end}
    for at in outer_tokens(prose, (sentence.start, sentence.end)):
        if prose.words[at] in _PAUSES or (prose.words[at] == "-" and prose.mark_after(at).isspace()):
            cuts.add(at + 1)
        elif prose.after(at, "Reason", "Therefore") and prose.words[at].isascii():
            cuts.add(at)
    start, current = sentence.start, None
    for piece in pairwise(sorted(cuts)):
        if current and prose.after(prose.skip(piece, "Opener"), "Reason", "FormerState", "Diagnosis"):
            wording = None
        elif current and current.rule != "announcement":
            continue
        else:
            wording = repair_wording(prose, piece, sentence) or announcement(prose, piece, sentence)
            if wording is None:
                continue
        if piece[0] > start:
            yield (start, piece[0]), current
        start, current = piece[0], wording
    yield (start, sentence.end), current


def _repair(prose: Prose, span: Hit, sentence: Sentence, wording: Wording) -> Clause:
    object_end = prose.first((wording.verb + 1, span[1]), "Preposition", "Coordinator", "Aim")
    head = span[0], object_end[0] if object_end else span[1]
    if prose.has(head, "Tests", "Docs", "Tidying", "TestTalk"):
        return Clause(*span, sentence, "test")
    if span[1] - wording.verb < thresholds.LEAST_WORDS or prose.has(head, "Bookkeeping"):
        return Clause(*span, sentence, "none")
    if prose.before(span[1], "DefectSuffix", "Vagueness") is not None and not prose.has(
        span, "Aim", "SoAsTo", "Means"
    ):
        return Clause(*span, sentence, "none")  # `modify the logic`
    return Clause(*span, sentence, "repair", rule=wording.rule)


def _announced(prose: Prose, span: Hit, sentence: Sentence) -> Clause:
    """What follows `this fixes` is an explanation only where it is more than the bug's name."""
    if cue := prose.first(span, "DefectThat"):
        return _statement(prose, (cue[1], span[1]), sentence, thresholds.FIXED_DEFECT)
    mend = prose.first(span, "Mend")
    bug = mend[1] if mend else span[0], span[1]
    is_denial = prose.has(bug, "Omission") and (prose.is_chinese(span) or prose.has(span, "Not"))
    if is_denial or prose.has(bug, "Because", "LeadsTo"):
        return _statement(prose, bug, sentence, thresholds.ANNOUNCED_FAULT)
    return Clause(*span, sentence, "none")


def _statement(prose: Prose, span: Hit, sentence: Sentence, head_start: float = 0.0) -> Clause:
    """A clause that tells of no repair."""
    if not is_substantial(prose, span):
        return Clause(*span, sentence, "none")
    if _is_guess(prose, span):
        return Clause(*span, sentence, "guess")
    if _tells_of_test(prose, span):
        return Clause(*span, sentence, "test")
    subjects = find_subjects(prose, span)
    if sentence.voice == "title" and not head_start and not _is_complaint(prose, span):
        return Clause(*span, sentence, "none", subjects=subjects)
    # What follows `避免` is what the change prevents, and makes no complaint of the clause.
    aim = prose.first(span, "Aim", "Prevention") if prose.is_chinese(span) else None
    fault, effect = _weigh(prose, (span[0], aim[0]) if aim else span, sentence, subjects)
    fault += head_start
    if sentence.heading == "RepairHeading" and not prose.has(span, "FormerState", "Diagnosis", "LeadsTo"):
        role: Role = (
            "repair" if prose.has(span, "EditVerb", "ChineseEdit", *prose.lexicon.actions) else "none"
        )
        return Clause(*span, sentence, role, rule="headed", subjects=subjects)
    if fault >= thresholds.LEAST_FAULT:
        return Clause(*span, sentence, "fault", fault + effect, "fault-clause", subjects)
    if effect >= thresholds.LEAST_FAULT:
        return Clause(*span, sentence, "effect", fault + effect, "effect-clause", subjects)
    opens_condition = prose.after(span[0], "Condition") is not None
    return Clause(
        *span, sentence, "trigger" if opens_condition else "none", fault + effect, "statement", subjects
    )


def _tells_of_test(prose: Prose, span: Hit) -> bool:
    """`Verified on ARM` does, where `the length is never verified` tells of the fault."""
    leads = (prose.skip_back((span[0], start), "Adverb", "Be") for start, _ in prose.within(span, "TestTalk"))
    return any(prose.before(lead, "Not", "Without", "Should") is None for lead in leads)


def _is_complaint(prose: Prose, title: Hit) -> bool:
    """Whether a title states a fault, and does not only name or order a repair."""
    return prose.has(title, "Omission", "Wrongly", "Because", "LeadsTo") and not prose.has(title, "Repair")


def _is_guess(prose: Prose, span: Hit) -> bool:
    """A suspicion, a cause that is ruled out, or a matter that is left for later."""
    doubt = prose.first(span, "Doubt")
    return prose.has(span, "Dismissed") or bool(doubt and not prose.has((doubt[1], span[1]), "Diagnosis"))


def _weigh(prose: Prose, span: Hit, sentence: Sentence, subjects: Sequence[Subject]) -> tuple[float, float]:
    """How much speaks for a fault, and how much for an effect."""
    lexicon = prose.lexicon
    fault, effect = (
        sum(
            weights[name]
            for name in prose.present(weights)
            if name == sentence.heading or _tells(prose, span, name)
        )
        for weights in (lexicon.fault_weights, lexicon.effect_weights)
    )
    if prose.after(span[0], "FormerOpening") and not prose.has(span, "FormerState"):
        fault += lexicon.fault_weights["FormerState"]
    kinds = prose.kinds_named(span)
    fault += thresholds.NAMES_A_CAUSE * ("cause" in kinds)
    fault += thresholds.ANSWERS_WHY * (sentence.voice == "answer")
    if sentence.voice != "title":
        fault += thresholds.NAMES_A_CULPRIT * any(
            has_predicate(prose, each, span)
            for each in subjects
            if each.name or sentence.is_first or each.start == span[0]
        )
    if any(_narrates(prose, at) for at in range(span[0] + 1, span[1])):
        fault += thresholds.PAST_TENSE
    if sentence.is_first:
        fault += thresholds.OPENS_THE_TEXT
    if sentence.is_one_of_few and not prose.is_chinese(span):  # a short Chinese one mostly tells the repair
        fault += thresholds.SHORT_TEXT
    if prose.before(span[1], "LeadIn") is not None and prose.gap(*span) < _LEAD_IN_WORDS:
        fault += thresholds.LEAD_IN
    return fault, effect + thresholds.NAMES_A_SYMPTOM * ("symptom" in kinds)


def _tells(prose: Prose, span: Hit, name: str) -> bool:
    return not name.endswith("Heading") and any(hit[0] not in prose.code for hit in prose.within(span, name))


def _narrates(prose: Prose, at: int) -> bool:
    """Whether it is a verb in the past tense, and no participle as in `is used` or `the fused op`."""
    if not prose.is_past(at) or at in prose.code:
        return False
    if prose.after(at, "Finite"):
        return True
    lead = prose.skip_back((0, at), "Adverb")
    is_participle = prose.before(lead, "Be", "Preposition", "Article") is not None
    return not is_participle and not prose.after(at + 1, "Agent")
