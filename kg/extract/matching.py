"""Find many phrases in a list of words at once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, groupby, repeat
from typing import Literal

from kg.extract.spelling import Speller

Hit = tuple[int, int]  # from one word up to another

# A tree of words: the lists that have the phrase so far, and the words with which a phrase goes on.
_Node = tuple[list[str], dict[str, "_Node"]]


class WordMatcher:
    """Finds the phrases of named lists.

    On the words alone, a phrase matches across a wrapped line, and `use-after-free` needs no entry.
    spaCy's PhraseMatcher would need a second Doc of those words, which costs more than all the matching.
    """

    def __init__(self, lists: Mapping[str, Iterable[str]], speller: Speller) -> None:
        self._speller = speller
        self._phrases: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by first word, with the list
        for name, phrases in lists.items():
            for opening, same in groupby(phrases, _opening):  # a list is mostly sorted
                self._phrases[speller.first_word(opening)] += zip(same, repeat(name))
        # A short run meets few of the words, so each tree grows when it is first needed.
        self._trees: dict[str, _Node | Literal[True]] = dict.fromkeys(self._phrases, True)

    def places(self, words: Sequence[str]) -> list[tuple[Hit, list[str]]]:
        """Each place where a phrase stands, with the lists that have it, by start and then by end."""
        found = []
        size, nodes = len(words), list(map(self._trees.get, words))
        for start in compress(range(size), nodes):
            node, end = nodes[start], start
            if node is True:
                node = self._tree(words[start])
            while node:
                end += 1
                names, following = node
                if names:
                    found.append(((start, end), names))
                node = following.get(words[end]) if end < size else None
        return found

    def hits(self, words: Sequence[str]) -> dict[str, list[Hit]]:
        """The same by list."""
        hits: dict[str, list[Hit]] = {}
        for hit, names in self.places(words):
            for name in names:
                if name in hits:
                    hits[name].append(hit)
                else:
                    hits[name] = [hit]
        return hits

    def occurs_in(self, words: Sequence[str]) -> bool:
        return self.may_start(words) and bool(self.places(words))

    def may_start(self, words: Iterable[str]) -> bool:
        """Whether any of them is the first word of a phrase."""
        return not self._trees.keys().isdisjoint(words)

    def _tree(self, first: str) -> _Node:
        if (grown := self._trees[first]) is not True:  # the text has this word twice
            return grown
        root: _Node = ([], {})
        for phrase, name in self._phrases[first]:
            names, following = root
            for word in self._speller.words(phrase)[1:]:
                names, following = following.setdefault(word, ([], {}))
            if name not in names:
                names.append(name)
        self._trees[first] = root
        return root


def _opening(phrase: str) -> str:
    """Enough of it to hold its first word."""
    return phrase[0] if "\u4e00" <= phrase[:1] <= "\u9fff" else phrase.lstrip().partition(" ")[0]
