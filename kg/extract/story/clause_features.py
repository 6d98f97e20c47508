"""What the learned model sees of a clause: the rules' reading of it, its place, its words and the diff."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kg.extract.classifier.features import FLAGS, Features
from kg.extract.resolver.verdict import chance_of_fix, settle_verdict
from kg.extract.story.roles import Clause
from kg.extract.story.sentences import is_substantial
from kg.extract.story.subjects import has_predicate
from kg.extract.story.surroundings import kind_of
from kg.extract.story.words import Prose

_OPENING_WORDS = 3
_IDENTIFIER = re.compile(r"\w{3,}")


def describe_clauses(prose: Prose) -> Iterator[tuple[int, Features]]:
    """Each clause that could be quoted, with its place in the list."""
    clauses = prose.state.story.clauses
    lists = [prose.lists_in(clause.span) for clause in clauses]
    openings = [_opening(prose, clause) for clause in clauses]
    runs = prose.state.diff.runs
    gained = {token.lower() for run in runs for token in run.gained if len(token) > 2}
    lost = {token.lower() for run in runs for token in run.lost if len(token) > 2}
    verdict, chance = settle_verdict(prose.state)[0], chance_of_fix(prose.state)
    for at, clause in enumerate(clauses):
        if clause.role == "guess" or not is_substantial(prose, clause.span):
            continue
        flags = [*_reading(prose, clause), *_place(prose, clauses, at), f"verdict={verdict.rule}"]
        flags.append(f"fix={chance:.1f}")
        flags.append(f"title-words={min(len(prose.title_content & prose.content(clause.span)), 4)}")
        own = set(_IDENTIFIER.findall(" ".join(prose.words[clause.start : clause.end])))
        flags.append(f"gained={min(len(own & gained), 2)} lost={min(len(own & lost), 2)}")
        words = ["<code>" if token in prose.code else prose.words[token] for token in range(*clause.span)]
        is_title = clause.sentence.voice == "title"
        yield (
            at,
            (
                {
                    FLAGS: flags,
                    "lists": lists[at],
                    "opening": openings[at],
                    "words": [*words, *map(" ".join, pairwise(words))],
                    "title": lists[at] + words if is_title else [],
                    "earlier": lists[at - 1] if at else [],
                    "later": openings[at + 1] + lists[at + 1] if at + 1 < len(clauses) else [],
                    "topic": [] if is_title else lists[0],
                }
            ),
        )


def _opening(prose: Prose, clause: Clause) -> list[str]:
    tokens = range(clause.start, min(clause.start + _OPENING_WORDS, clause.end))
    words = ["<code>" if token in prose.code else prose.words[token] for token in tokens]
    kinds = [kind_of(prose, token) for token in tokens]
    starts = [" ".join(each[:size]) for each in (words, kinds) for size in range(1, len(words) + 1)]
    return starts + [f"in {name}" for name in prose.lists_at(clause.start)]


def _reading(prose: Prose, clause: Clause) -> Iterator[str]:
    role, sentence = clause.role, clause.sentence
    yield f"role={role}"
    yield f"{role} rule={clause.rule}"
    yield f"{role} in {'description' if sentence.voice == 'answer' else sentence.voice}"
    yield f"heading={sentence.heading}"
    yield f"{role} in Chinese={prose.is_chinese(clause.span)}"
    if role != "repair":
        yield from (f"weight>{least}" for least in range(7) if clause.weight > least)
    yield f"length={min(int(prose.gap(*clause.span)).bit_length(), 6)}"
    yield f"names={min(len(prose.names_in(clause.span)), 2)}"
    yield from (f"names={kind}" for kind in prose.kinds_named(clause.span))
    for subject in clause.subjects:
        if has_predicate(prose, subject, clause.span):
            yield f"subject={subject.name and prose.is_code_unit(subject.name)}"
    if prose.before(clause.end, "LeadIn") is not None:
        yield "leads-in"


def _place(prose: Prose, clauses: Sequence[Clause], at: int) -> Iterator[str]:
    clause = clauses[at]
    role, sentence = clause.role, clause.sentence
    earlier = [each.role for each in clauses[:at] if each.sentence.voice != "title"]
    later = [each.role for each in clauses[at + 1 :]]
    yield f"place={min(len(earlier).bit_length(), 4)}"
    yield f"{role} of {min(len(clauses).bit_length(), 5)}"
    yield f"{role} after={earlier[-1] if earlier else None}"
    yield f"{role} before={later[0] if later else None}"
    yield f"{role} between {earlier[-1:]} and {later[:1]} repaired={'repair' in earlier + later}"
    for other in ("fault", "repair"):
        yield f"{role} after {other}={min(earlier.count(other), 2)}"
        yield f"{role} before {other}={other in later}"
    if sentence.heading and (at == 0 or clauses[at - 1].sentence.heading != sentence.heading):
        is_alone = not later or clauses[at + 1].sentence.heading != sentence.heading
        yield f"opens {sentence.heading} alone={is_alone}"
    if sentence.heading != "CauseHeading" and any(
        each.sentence.heading == "CauseHeading" for each in clauses
    ):
        yield "cause is headed elsewhere"
    if sentence.is_first:
        yield f"{role} first"
    if clause.start > sentence.start:
        yield f"{role} in mid-sentence"
    elif sentence.voice != "title" and prose.state.spelt[clause.start].islower():
        yield f"opens in lower case, on a preposition={prose.after(clause.start, 'Preposition') is not None}"
    if later and prose.after(clauses[at + 1].start, "Outcome"):
        yield "outcome follows"
    if role in ("fault", "effect") and clause.weight >= max(
        each.weight for each in clauses if each.role != "repair"
    ):
        yield "heaviest"
