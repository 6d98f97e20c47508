"""Weigh the clauses that may say what was wrong, and what the change does about it."""

from collections.abc import Iterator, Sequence

from spacy.tokens import Doc

from kg.extract import thresholds
from kg.extract.state import Hit
from kg.extract.story.candidates import WeighedQuote
from kg.extract.story.clause_features import describe_clauses
from kg.extract.story.models import WithStoryModels
from kg.extract.story.roles import Clause
from kg.extract.story.verbs import Verb, find_verbs, with_antecedent
from kg.extract.story.words import Prose
from kg.model import Quote


class QuoteFinder(WithStoryModels):
    """The step `quotes`: a small linear model weighs each clause, given what the rules made of it."""

    def read(self, docs: list[Doc]) -> list[Doc]:
        for prose, weighed in self.weigh("clauses", docs, describe_clauses):
            story = prose.state.story
            story.blame = [0.0] * len(story.clauses)
            for at, chances in weighed:
                clause = story.clauses[at]
                story.blame[at] = _as_explanation(clause, chances["explanation"], story.clauses)
                if chances["repair"] >= thresholds.CANDIDATE and not _is_ambiguous_title(prose, clause):
                    story.repairs.append(_quote(prose, clause.span, clause, chances["repair"]))
            story.verbs += _telling_verbs(prose, story.clauses, story.blame)
            story.explanations += _explanations(prose, story.clauses, story.blame)
            for quotes in (story.explanations, story.repairs):
                quotes.sort(key=lambda each: -each.weight)
        return docs


def _as_explanation(clause: Clause, chance: float, clauses: Sequence[Clause]) -> float:
    """The rules speak for what the author calls the cause, and for review threads, new to the model."""
    if clause.role == "fault" and clause.sentence.voice == "answer":
        return max(chance, min(thresholds.ANSWER * clause.weight, thresholds.CALLED_THE_CAUSE))
    is_headed = clause.sentence.heading == "CauseHeading"
    if is_headed and sum(each.sentence.heading == "CauseHeading" for each in clauses) == 1:
        return max(chance, thresholds.CALLED_THE_CAUSE)
    return chance


def _is_ambiguous_title(prose: Prose, clause: Clause) -> bool:
    """The title `fix: Trim returns None` may tell of the repair, and as often tells of the fault."""
    if clause.sentence.voice != "title" or clause.role == "repair" or prose.is_chinese(clause.span):
        return False
    name = next(iter(prose.possible_names_in((clause.start, clause.start + 2))), None)
    if name is None or prose.after(clause.start, "Mend", "EditVerb"):
        return False
    verb = prose.skip((name.end, clause.end), "Quotation")
    return verb < clause.end and (prose.is_third_person(verb) or bool(prose.after(verb, "Finite", "Not")))


def _telling_verbs(
    prose: Prose, clauses: Sequence[Clause], chances: Sequence[float]
) -> Iterator[tuple[Clause, Verb]]:
    """The verbs of the clauses that may tell of the fault, or of a duty."""
    last = None
    for clause, chance in zip(clauses, chances if prose.possible_names else (), strict=False):
        if chance >= thresholds.TELLS_OF_FAULT or (chance and prose.has(clause.span, "Should")):
            for verb in find_verbs(prose, clause.span):
                last = with_antecedent(prose, verb, last)
                yield clause, last


def _explanations(
    prose: Prose, clauses: Sequence[Clause], chances: Sequence[float]
) -> Iterator[WeighedQuote]:
    """Each likely clause, with the one that it leans on and with the next if that goes on with the fault."""
    for at, heart in enumerate(clauses):
        if chances[at] < thresholds.CANDIDATE:
            continue
        start, end = _without_diagnosis(prose, heart), heart.end
        support = 0.0
        leans = at and start == heart.start and _leans_on(prose, heart, clauses[at - 1], chances[at - 1])
        if leans and _fits(prose, clauses[at - 1].start, end):
            start, support = _without_diagnosis(prose, clauses[at - 1]), chances[at - 1]
        for later, chance in zip(clauses[at + 1 : at + 2], chances[at + 1 : at + 2], strict=True):
            is_next = later.sentence.paragraph == heart.sentence.paragraph and _fits(prose, start, later.end)
            if is_next and chance >= thresholds.NEIGHBOUR and later.role not in ("repair", "test"):
                end, support = later.end, max(support, chance)
        weight = chances[at] + thresholds.SUPPORT * support * (1 - chances[at])
        if (start == heart.start and prose.after(start, "Anaphor")) or prose.before(end, "LeadIn"):
            weight *= thresholds.LOOSE_END
        if prose.before(end, "Unfinished") is not None:
            weight *= thresholds.BROKEN_OFF
        most = thresholds.IN_TITLE if heart.sentence.voice == "title" else 1.0
        yield _quote(prose, (start, end), heart, min(weight, most))


def _without_diagnosis(prose: Prose, clause: Clause) -> int:
    """Where the clause starts after `the root cause is that`, unless only a noun follows."""
    end = prose.after(prose.skip(clause.span, "Opener"), "Diagnosis")
    if (
        end
        and end < clause.end
        and prose.before(end, "BeforeNoun") is None
        and not prose.after(end, "Preposition")
    ):
        return end
    return clause.start


def _leans_on(prose: Prose, clause: Clause, earlier: Clause, chance: float) -> bool:
    if earlier.sentence.paragraph != clause.sentence.paragraph or earlier.role in ("repair", "test", "guess"):
        return False
    if prose.after(prose.skip(earlier.span, "Opener", "ThisChange", "Author"), "Mend"):
        return False
    if earlier.role == "fault" and prose.names_in(earlier.span) and not prose.names_in(clause.span):
        return True  # the earlier one says where
    return prose.after(clause.start, "Anaphor") is not None or chance >= thresholds.NEIGHBOUR


def _quote(prose: Prose, span: Hit, heart: Clause, weight: float) -> WeighedQuote:
    span = _trimmed(prose, span)
    return WeighedQuote(Quote(prose.evidence(span), heart.rule or "likeliest-clause"), span, weight)


def _fits(prose: Prose, start: int, end: int) -> bool:
    starts = prose.state.starts
    stretch = prose.state.text[starts[start] : starts[end - 1]]
    return len(stretch.encode(errors="replace")) <= thresholds.MAX_QUOTE_BYTES


def _trimmed(prose: Prose, span: Hit) -> Hit:
    """Without the connectives and marks at its edges."""
    start = min(prose.skip(span, "Connective"), span[1] - 1)
    return start, max(prose.skip_back((start, span[1]), "Connective"), start + 1)
