"""The search index: for each bug, the terms that a report of it might use, and how much each counts."""

import zlib
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_digest

from kg.analysis.patches import Patches
from kg.analysis.selection import example_bugs
from kg.analysis.similar.glossary import Glossary
from kg.analysis.similar.terms import tokens
from kg.analysis.similar.texts import FIELDS, FileHistory, graph_texts, with_diff
from kg.batches import batched
from kg.model import Knowledge
from kg.model.base import Frozen

FULL_WEIGHT = 255
SATURATION = 1.2  # BM25's k1
LENGTH_PENALTY = 0.5  # and its b
REPEAT = 0.7  # a word that one field has n times counts as n to this power
_BATCH = 200  # bugs that are weighed together


class IndexedBug(Frozen, frozen=True):
    """An update indexes only the bugs whose digest changed."""

    digest: bytes  # of all that its texts are taken from
    terms: bytes  # the `term_id` of each, in four bytes
    weights: bytes  # one byte a term, up to FULL_WEIGHT
    borrowed: int = 0  # so many terms, at the end, are only in the history of its files


class SearchIndex(Frozen, frozen=True):
    glossary: Glossary
    entries: dict[str, IndexedBug]  # by the bug's IRI


def term_id(term: str) -> int:
    return zlib.crc32(term.encode())


def index_bugs(
    knowledge: Knowledge,
    patches: Patches,
    history_of: FileHistory,
    glossary: Glossary,
    known: Mapping[str, IndexedBug],
    digests: Mapping[str, bytes],
) -> dict[str, IndexedBug]:
    """By the bug's IRI. The `known` entries, of the same glossary, are kept where they still hold.

    `digests` has a hash of each change and bug.
    """
    bugs = [*knowledge.bugs.values(), *example_bugs(knowledge)]
    entries: dict[str, IndexedBug] = {}
    indexer, encode = _Indexer(glossary), msgspec.msgpack.Encoder().encode
    history_of = cache(history_of)
    for batch in batched(bugs, _BATCH):
        changed = {}
        for bug in batch:
            fixes = [fix for fix in map(knowledge.changes.__getitem__, bug.fixes) if fix.role != "bundle"]
            files = next(filter(None, map(patches.of, fixes)), [])
            # The name and role of a component follow from its IRI.
            nodes = [digests[iri] for iri in (bug.iri, *bug.fixes)]
            digest = xxh3_64_digest(encode((nodes, files, list(map(history_of, bug.affects)))))
            if bug.iri not in known or known[bug.iri].digest != digest:
                changed[bug.iri] = digest, with_diff(graph_texts(knowledge, bug, fixes, history_of), files)
        if changed:
            entries.update(zip(changed, indexer.entries(list(changed.values())), strict=True))
    return {bug.iri: entries.get(bug.iri) or known[bug.iri] for bug in bugs}


class _Text(NamedTuple):
    """One field of one bug, cut into tokens."""

    bug: int  # its position in the batch
    is_own: bool
    weight: float
    terms: list[bytes]  # for each distinct token, the packed ids of its terms
    repeats: list[int]  # and how often the text has it


class _Indexer:
    """Weighs terms by BM25F. Their rarity is left to the search, which knows all entries."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        self._ids_of_token = cache(self._gather_ids)
        self._ids_of_term = cache(self._find_ids)

    def entries(self, bugs: list[tuple[bytes, dict[str, str]]]) -> Iterator[IndexedBug]:
        """Given the digest and the texts of each. The sums are numpy's, as there are millions of mentions."""
        import numpy as np

        texts = [text for at, (_, fields) in enumerate(bugs) for text in self._texts(at, fields)]
        packed = list(chain.from_iterable(text.terms for text in texts))
        repeats = np.fromiter(chain.from_iterable(text.repeats for text in texts), float)
        token = np.repeat(np.arange(len(packed)), np.fromiter(map(len, packed), int) // 4)  # of each mention
        text = np.repeat(np.arange(len(texts)), [len(text.terms) for text in texts])[token]
        bug, is_own, weight, *_ = zip(*texts, strict=True)

        ids = np.frombuffer(b"".join(packed), np.uint32)
        keys, key_of_mention = np.unique(np.array(bug, np.int64)[text] << 32 | ids, return_inverse=True)
        sums = np.bincount(key_of_mention, np.array(weight)[text] * (repeats**REPEAT)[token])
        is_borrowed = np.bincount(key_of_mention, np.array(is_own)[text]) == 0
        terms = keys.astype(np.uint32)
        weights = np.ceil(FULL_WEIGHT * sums / (sums + SATURATION)).astype(np.uint8)

        spans = pairwise(np.searchsorted(keys >> 32, range(len(bugs) + 1)))
        for (digest, _), (start, end) in zip(bugs, spans, strict=True):
            order = start + np.argsort(is_borrowed[start:end], kind="stable")
            borrowed = int(is_borrowed[start:end].sum())
            yield IndexedBug(digest, terms[order].tobytes(), weights[order].tobytes(), borrowed)

    def _texts(self, bug: int, fields: dict[str, str]) -> Iterator[_Text]:
        for name, text in fields.items():
            if text or name == "title":  # so that no batch is without a text
                field, found = FIELDS[name], tokens(text)
                length = 1 - LENGTH_PENALTY + LENGTH_PENALTY * max(len(found) / field.usual_length, 1)
                counts = Counter(found)
                phrases = [term for term, _ in self._glossary.phrases_in(found)] if field.is_prose else []
                terms = [*map(self._ids_of_token, counts), *map(self._ids_of_term, phrases)]
                repeats = [*counts.values(), *[1] * len(phrases)]
                yield _Text(bug, field.is_own, field.weight / length, terms, repeats)

    def _gather_ids(self, token: str) -> bytes:
        words = self._glossary.words(token)
        terms = [term for word in words if word.whole for term in (word.whole, *word.parts)]
        return b"".join(map(self._ids_of_term, terms))

    def _find_ids(self, term: str) -> bytes:
        return array("I", map(term_id, self._glossary.loose_forms(term))).tobytes()
