"""Read the words around a reference."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from kg.extract.matching import Hit, WordMatcher
from kg.extract.spelling import WORDS, Speller
from kg.ontology.lexicon import Lexicon
from kg.ontology.links import Cue, read_cues, read_terms

Words = Sequence[str]

DENIAL_REACH = 3  # words before a cue


def tokens(text: str) -> list[re.Match[str]]:
    """Where each of `Cues.words` stands."""
    return list(WORDS.finditer(text))


class Phrases:
    """The phrases of several cues."""

    def __init__(self, speller: Speller, phrases: Mapping[Cue, Iterable[str]]) -> None:
        self._cues = {str(at): cue for at, cue in enumerate(phrases)}  # a user's may share a name
        self._matcher = WordMatcher({key: phrases[cue] for key, cue in self._cues.items()}, speller)

    def places(self, words: Words) -> Iterator[tuple[Hit, list[Cue]]]:
        return ((hit, [self._cues[key] for key in keys]) for hit, keys in self._matcher.places(words))

    def starting(self, words: Words, at: int = 0) -> list[tuple[int, list[Cue]]]:
        """The phrases that start at a word, longest first, with their lengths."""
        if not self._matcher.may_start(words[at : at + 1]):
            return []
        return [(end, cues) for (start, end), cues in self.places(words[at:]) if start == 0][::-1]


@dataclass(frozen=True, slots=True)
class Surroundings:
    """The words of a reference's sentence, and of the record's title."""

    before: Words
    after: Words
    title: Words
    in_title: bool


@dataclass(frozen=True, slots=True)
class CueMatch:
    cue: Cue
    words_before: int = 0  # how far the cue reaches from the reference
    words_after: int = 0
    denied: bool = False


class Cues:
    def __init__(self, lexicon: Lexicon, speller: Speller) -> None:
        def phrases(terms: Iterable[str]) -> WordMatcher:
            return WordMatcher({"terms": terms}, speller)

        def single(name: str) -> frozenset[str]:
            return frozenset(word for term in read_terms(lexicon.graph, name) for word in speller.words(term))

        cues = read_cues(lexicon.graph)
        self.words = speller.words
        self.openers = Phrases(speller, {cue: cue.opens for cue in cues})
        self.tags = Phrases(speller, {cue: cue.tags for cue in cues})
        self.ordinals = single("Ordinals")
        self.fillers = single("LinkFillers")
        self._connectors = self.fillers | single("LinkJoiners")
        self._before = Phrases(speller, {cue: cue.before for cue in cues})
        self._after = Phrases(speller, {cue: cue.after for cue in cues})
        self._denials = phrases(read_terms(lexicon.graph, "LinkDenials"))
        self._conditions = {
            cue.name: (phrases(cue.if_sentence_has), phrases(cue.if_title_has))
            for cue in cues
            if cue.if_sentence_has or cue.if_title_has
        }

    def read(self, around: Surroundings) -> CueMatch | None:
        """What follows a reference outranks what precedes it: `修复#7引入的` closes nothing."""
        return self._following(around) or self.preceding(around)

    def joins(self, text: str) -> bool:
        """Whether the text between two references only makes a list of them."""
        return self._connectors.issuperset(self.words(text))

    def preceding(self, around: Surroundings) -> CueMatch | None:
        words = around.before
        reach = len(words)
        while reach and words[reach - 1] in self.fillers:
            reach -= 1
        found = [
            (start, -end, cue)
            for (start, end), cues in self._before.places(words)
            if end >= reach
            for cue in cues
        ]
        for start, _, cue in sorted(found, key=lambda item: item[:2]):
            if self._holds(cue, around):
                clause = words[max(start - DENIAL_REACH, 0) : start]
                clause = clause[
                    max((at + 1 for at, word in enumerate(clause) if word in (",", ":")), default=0) :
                ]
                return CueMatch(cue, words_before=len(words) - start, denied=self._denials.occurs_in(clause))
        return None

    def _following(self, around: Surroundings) -> CueMatch | None:
        words = around.after
        start = next((at for at, word in enumerate(words) if word not in (")", "]", ",", "`")), len(words))
        onward = max((length for length, _ in self._before.starting(words, start)), default=0)
        for length, cues in self._after.starting(words, start):
            if onward > length:  # in `#7, caused by #5` the words belong to the next reference
                return None
            for cue in cues:
                if self._holds(cue, around):
                    denied = self._denials.occurs_in(around.before[-DENIAL_REACH - 1 :])
                    return CueMatch(cue, words_after=start + length, denied=denied)
        return None

    def _holds(self, cue: Cue, around: Surroundings) -> bool:
        if cue.in_title_only and not around.in_title:
            return False
        if cue.name not in self._conditions:
            return True
        in_sentence, in_title = self._conditions[cue.name]
        return in_sentence.occurs_in([*around.before, *around.after]) or in_title.occurs_in(around.title)
