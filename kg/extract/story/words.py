"""The lexicon's story words, and a record's text as seen through them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from kg.code.symbols import last_part
from kg.errors import ConfigError
from kg.extract.clauses import MatchedText
from kg.extract.matching import WordMatcher
from kg.extract.spelling import Speller
from kg.extract.state import DocState, Hit
from kg.model import ComponentKind, Mention
from kg.ontology.files import PREFIXES
from kg.ontology.lexicon import Lexicon, expand
from kg.ontology.taxonomy import concept_id
from kg.ontology.turtle import (
    LEX,
    RDF,
    TRUE,
    Term,
)

_SHARED_LISTS = (
    "Repair",
    "Prevention",
    "Fault",
    "Failure",
    "Because",
    "LeadsTo",
    "When",
    "Tests",
    "Docs",
    "Tidying",
)
_INLINE_CODE = re.compile(r"(?<!`)`([^`\n]{1,200}+)`(?!`)")


class Action(NamedTuple):
    notation: str
    negated: bool  # the verb says that it was not done, as `ignore` does


class Name(NamedTuple):
    """A component where prose names it."""

    start: int
    end: int  # after its arguments, and after the rest of its inline code
    text: str  # as the record's components spell it
    kind: ComponentKind
    is_plain: bool = False  # spelt like any other word, so perhaps no name at all


class StoryWords:
    """These are common words, so they have a matcher of their own that only fixes pay for."""

    def __init__(self, lexicon: Lexicon, speller: Speller) -> None:
        self._graph = lexicon.graph
        lists = self._graph.subjects(RDF.type, LEX.StoryWords)
        self.matcher = WordMatcher({concept_id(node): self._phrases(node) for node in lists}, speller)
        self.fault_weights = self._weights(LEX.faultWeight)
        self.effect_weights = self._weights(LEX.effectWeight)
        self.actions = dict(sorted(self._actions()))
        self.concepts = lexicon.concepts

    def _phrases(self, node: Term) -> set[str]:
        verbs = (verb for entry in self._graph.objects(node, LEX.verb) for verb in str(entry).split())
        phrases = (phrase for entry in self._graph.objects(node, LEX.phrase) for phrase in expand(str(entry)))
        return {form for verb in verbs for form in inflect(verb)}.union(filter(str.strip, phrases))

    def _weights(self, predicate: str) -> dict[str, float]:
        weights = {}
        for node, value in self._graph.subject_objects(predicate):
            try:
                weights[concept_id(node)] = float(str(value))
            except ValueError:
                raise ConfigError(f"lex:{concept_id(predicate)} of {concept_id(node)} is no number") from None
        return dict(sorted(weights.items()))

    def _actions(self) -> Iterator[tuple[str, Action]]:
        known = {subject for subject, _, _ in self._graph if subject.startswith(PREFIXES["action"])}
        for node, action in self._graph.subject_objects(LEX.action):
            if action not in known:
                raise ConfigError(f"the words {concept_id(node)} name {action}, which is no known action")
            negated = (node, LEX.negated, TRUE) in self._graph
            yield concept_id(node), Action(concept_id(action), negated)


def inflect(verb: str) -> set[str]:
    """A regular English verb in every form but `-s`, which the speller removes. Some are no words.

    >>> sorted(inflect("free") & {"free", "freed", "freeing"})
    ['free', 'freed', 'freeing']
    """
    stems = (verb, verb.removesuffix("e"), verb + verb[-1])
    forms = {verb, *(stem + ending for stem in stems for ending in ("ed", "ing"))}
    return forms | {verb[:-1] + "ied"} if verb.endswith("y") else forms


class Prose(MatchedText):
    """Adds the story words to a MatchedText, and steps over them. Inline code holds none."""

    def __init__(self, state: DocState, words: StoryWords) -> None:
        super().__init__(state)
        self.lexicon = words
        self.names: list[Name] = []  # in order
        self.possible_names: list[Name] = []  # those and the plain ones
        self.words = self.state.words
        starts = self.state.starts
        self.code = {
            token
            for match in _INLINE_CODE.finditer(self.state.text)
            for token in range(bisect_left(starts, match.start(1)), bisect_left(starts, match.end(1)))
        }
        own: dict[str, list[Hit]] = defaultdict(list)
        # By where phrases start and end: their other ends and their lists, the longest first.
        self._from: dict[int, list[tuple[int, list[str]]]] = {}
        self._to: dict[int, list[tuple[int, list[str]]]] = {}
        for hit, lists in words.matcher.places(self.words):
            start, end = hit
            if start in self.code:
                if "NameEnd" not in lists:
                    continue
                lists = ["NameEnd"]
            for name in lists:
                own[name].append(hit)
            self._from.setdefault(start, []).insert(0, (end, lists))
            self._to.setdefault(end, []).append((start, lists))
        self._hits = self._hits | own
        self._shared_lists = self.present(_SHARED_LISTS)

    def present(self, names: Iterable[str]) -> list[str]:
        """Those of these word lists that have a hit anywhere."""
        return list(filter(self._hits.__contains__, names))

    def after(self, token: int, *names: str) -> int | None:
        """The end of the longest story word of these lists that starts at the token."""
        for end, lists in self._from.get(token, ()):
            for name in lists:  # a plain loop, since every rule comes through here
                if name in names:
                    return end
        return None

    def before(self, token: int, *names: str) -> int | None:
        """The start of the longest story word of these lists that ends just before the token."""
        for start, lists in self._to.get(token, ()):
            for name in lists:
                if name in names:
                    return start
        return None

    def lists_at(self, token: int) -> Sequence[str]:
        """The names of the lists that have a story word which starts at the token."""
        if not (found := self._from.get(token)):
            return ()
        if len(found) == 1:
            return found[0][1]
        return list({name: None for _, lists in found for name in lists})

    def lists_in(self, stretch: Hit) -> list[str]:
        found = filter(None, map(self._from.get, range(*stretch)))
        own = {name: None for phrases in found for _, lists in phrases for name in lists}
        return [*own, *(name for name in self._shared_lists if self.has(stretch, name))]

    def skip(self, stretch: Hit, *names: str) -> int:
        """The first token of the stretch that follows its leading words of these lists."""
        at, end = stretch
        while at < end and (further := self.after(at, *names)) and further <= end:
            at = further
        return at

    def skip_back(self, stretch: Hit, *names: str) -> int:
        """Where the stretch ends without its trailing words of these lists."""
        start, at = stretch
        while at > start and (earlier := self.before(at, *names)) is not None and earlier >= start:
            at = earlier
        return at

    @cached_property
    def title_content(self) -> set[str]:
        return self.content(self.tokens(self.state.blocks[0]))

    def names_in(self, stretch: Hit) -> list[Name]:
        """The names that start in the stretch."""
        return self.names[bisect_left(self.names, (stretch[0],)) : bisect_left(self.names, (stretch[1],))]

    def possible_names_in(self, stretch: Hit) -> list[Name]:
        names = self.possible_names
        return names[bisect_left(names, (stretch[0],)) : bisect_left(names, (stretch[1],))]

    def kinds_named(self, stretch: Hit) -> set[str]:
        """Whether it names a `cause`, a `symptom` or both."""
        if not self.state.findings:
            return set()
        named = (each.signal for each in self.state.asserted() if stretch[0] <= each.phrase[0] < stretch[1])
        return {self.lexicon.concepts[signal.concept].kind for signal in named if signal.in_product}

    def is_titled(self, name: Name) -> bool:
        titled = self.possible_names_in(self.tokens(self.state.blocks[0]))
        tagged = (each for each in self.state.components if each.rule == "title-tag")
        return last_part(name.text) in [
            *(last_part(each.text) for each in titled),
            *(each.name for each in tagged),
        ]

    def mention(self, name: Name, rule: str) -> Mention:
        return Mention(name.text, name.kind, "stated", rule, self.evidence((name.start, name.end)))

    def is_code_unit(self, name: Name) -> bool:
        """Whether it is written like a function or a class, and not like a variable."""
        after = self.skip((name.end, len(self.words)), "Quotation")
        is_named_so = self.words[name.end - 1] == ")" or self.after(after, "Part") is not None
        is_spelt_so = "::" in name.text or not (name.text.islower() or name.text.rpartition("_")[2].isupper())
        return name.kind == "symbol" and (is_named_so or is_spelt_so) and not name.text.startswith("Test")

    def mark_after(self, token: int) -> str:
        """The character that follows the word, such as a space or a joining hyphen."""
        end = self.state.characters((token, token + 1))[1]
        return self.state.text[end : end + 1]

    def is_verb(self, token: int) -> bool:
        return self.after(token, "EditVerb", "Mend", *self.lexicon.actions) is not None

    def is_chinese(self, stretch: Hit) -> bool:
        if self.state.text.isascii():
            return False
        return any("\u4e00" <= word <= "\u9fff" for word in self.words[stretch[0] : stretch[1]])

    def is_past(self, token: int) -> bool:
        word = self.words[token]
        return (word.endswith("ed") and not word.endswith("need")) or self.after(token, "Past") is not None

    def is_gerund(self, token: int) -> bool:
        return self.words[token].endswith("ing")

    def is_third_person(self, token: int) -> bool:
        """The speller has taken the `-s` of `calls` off, and left that of `pass`."""
        written = self.state.spelt[token].lower()
        return written.endswith("s") and written != self.words[token]

    def content(self, stretch: Hit) -> set[str]:
        """What a stretch is about: the stems of its longer words, and its pairs of Han characters."""
        words = self.words[stretch[0] : stretch[1]]
        stems = {word[:5] for word in words if len(word) > 3}
        if self.state.text.isascii():
            return stems
        return stems.union(a + b for a, b in pairwise(words) if min(a, b) >= "\u4e00")
