"""Assemble the spaCy pipeline and run it over records."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from urllib.parse import quote

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from kg.extract import factories  # noqa: F401 (registers the steps, even where bugkg is not installed)
from kg.extract.batch_step import BatchStep
from kg.extract.results import encoded_facts, facts_of
from kg.extract.tokenizer import Tokenizer
from kg.model import Facts, Opinion, PullRequest

# In running order. The step `x` is made by the factory `kg_x`.
STEPS = (
    "phrases",
    "sections",
    "links",
    "signals",
    "negation",
    "patch",
    "verdict",
    "fix_classifier",
    "issues",
    "components",
    "roles",
    "quotes",
    "triggers",
    "faults",
    "behaviours",
    "repairs",
    "classifier",
    "resolver",
)
_BATCH_TOKENS = 10_000


def make_pipeline(user_turtle: tuple[str, ...] = ()) -> Language:
    """`user_turtle` holds the text of the user's own ontology files."""
    tokenizer = {"@tokenizers": "kg.Tokenizer.v1", "ontology": list(map(quote, user_turtle))}
    nlp = spacy.blank("xx", config={"nlp": {"tokenizer": tokenizer}}, meta={"name": "bugkg"})
    for name in STEPS:
        nlp.add_pipe(f"kg_{name}", name, validate=False)
    return nlp


class Extractor:
    """Runs the pipeline over records, as a build does."""

    def __init__(self, user_turtle: tuple[str, ...] = ()) -> None:
        self.nlp = make_pipeline(user_turtle)
        # No built-in step reads `token.lower_` and its kin, and they cost more than all the matching.
        self.nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]

    def read(
        self,
        records: Iterable[PullRequest],
        opinions: Iterable[tuple[Opinion, ...]] | None = None,
        *,
        is_shown: bool = True,
    ) -> Iterator[Doc]:
        """Each record as a Doc that every step has seen. `opinions` has an entry for each record.

        Unless it `is_shown`, a Doc holds the facts without the spans and rows that display them.
        """
        assert isinstance(self.nlp.tokenizer, Tokenizer)
        docs = map(partial(self.nlp.tokenizer.read, is_shown=is_shown), records, opinions or repeat(()))
        for batch in _batches(docs):
            # `nlp.pipe` would take one Doc through all steps. This order keeps a step's code and tables
            # in the processor's cache, and takes a quarter less time.
            for _, step in self.nlp.pipeline:
                batch = step.read(batch) if isinstance(step, BatchStep) else list(map(step, batch))
            yield from batch

    def extract(
        self, records: Iterable[PullRequest], opinions: Iterable[tuple[Opinion, ...]] | None = None
    ) -> list[Facts]:
        return list(map(facts_of, self.read(records, opinions, is_shown=False)))

    def encoded(self, records: Iterable[PullRequest], opinions: Iterable[tuple[Opinion, ...]]) -> list[bytes]:
        return list(map(encoded_facts, self.read(records, opinions, is_shown=False)))


def _batches(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    """In order, and few where they are long."""
    batch, tokens = [], 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc) + 1
        if tokens >= _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    yield batch
