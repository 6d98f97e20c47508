"""What an identifier is about, by the lexicon's lists of code names."""

import re
from collections import defaultdict
from functools import lru_cache

from kg.extract.memo import Memo
from kg.ontology.taxonomy import concept_id
from kg.ontology.turtle import (
    LEX,
    RDF,
    Triples,
)

_WORD = re.compile(r"[A-Z]?[a-z]++\d*+|[A-Z]++\d*+(?![a-z])|[A-Z]+?(?=[A-Z][a-z])")
_MAX_NAME = 80


@lru_cache(maxsize=1 << 15)
def words_of(identifier: str) -> tuple[str, ...]:
    """
    >>> words_of("cudaFreeAsync"), words_of("HTTPServer_int64")
    (('cuda', 'free', 'async'), ('http', 'server', 'int64'))
    """
    if identifier.isalpha() and identifier.islower() and identifier.isascii():  # as most are
        return (identifier[:_MAX_NAME],)
    return tuple(map(str.lower, _WORD.findall(identifier, 0, _MAX_NAME)))


class Topics(Memo[str, tuple[str, ...]]):
    """Maps a token to the lists that hold it or one of its words, and remembers the answer."""

    def __init__(self, graph: Triples) -> None:
        super().__init__(self._topics_of)
        self._whole: dict[str, set[str]] = defaultdict(set)
        self._words: dict[str, set[str]] = defaultdict(set)
        for node in graph.subjects(RDF.type, LEX.CodeNames):
            for table, predicate in ((self._whole, LEX.identifier), (self._words, LEX.word)):
                for listed in graph.objects(node, predicate):
                    for name in str(listed).lower().split():
                        table[name].add(concept_id(node).removesuffix("Names"))

    def _topics_of(self, token: str) -> tuple[str, ...]:
        found = self._whole.get(token.strip("\"'").lower(), set())
        words = () if token[0] in "\"'" else words_of(token)
        if not found and self._words.keys().isdisjoint(words):  # as for most tokens
            return ()
        return tuple(sorted(found.union(*(self._words.get(word, ()) for word in words))))
