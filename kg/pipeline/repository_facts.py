"""The facts of each repository's records, with only a few thousand records in memory at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kg.extract.long_text import long_text_warnings
from kg.model import Problem, Progress, PullRequest
from kg.pipeline.extraction import Decoded, Extraction, FactCache, run_extractions, weigh_opinions
from kg.pipeline.memory import free_later
from kg.pipeline.opinions import OpinionFinder
from kg.pipeline.repositories import Repository
from kg.pipeline.workers import Workers
from kg.store.encoding import encode_table
from kg.store.generation import Generation

_RECORDS_TOGETHER = 5_000  # smaller repositories are extracted in groups, to keep the workers busy


class Loaded(NamedTuple):
    """One repository's merged records. Their facts are whole once the extraction has run."""

    records: list[PullRequest]
    marks: list[bytes]
    extraction: Extraction


Meanwhile = Callable[[str, Loaded], None]


class RepositoryFacts:
    """Keeps each repository's facts in the generation, where `take` and the next build find them."""

    def __init__(
        self, generation: Generation, opinions: OpinionFinder, workers: Workers, progress: Progress
    ) -> None:
        self._generation = generation
        self._opinions = opinions
        self._workers = workers
        self._progress = progress
        self._loaded: dict[str, Loaded] = {}  # the last group

    def extract(
        self, repositories: Iterable[Repository], meanwhile: Meanwhile
    ) -> Iterator[tuple[str, list[PullRequest], Decoded]]:
        """Each one's key and records, with the extractor's own facts.

        `meanwhile` gets the last ones, which stay in memory, while the workers are busy with them.
        """
        groups = list(_in_groups(repositories))
        for group in groups:
            self._load(group, meanwhile if group is groups[-1] else None)
            for key in self._loaded:
                self._generation.write_encoded("facts", encode_table(self._loaded[key].extraction.cache), key)
                yield key, self._loaded[key].records, Decoded(self._loaded[key].extraction.facts())
        free_later(list(self._loaded.values()))  # a million objects take long to free

    def is_loaded(self, key: str) -> bool:
        return key in self._loaded

    def take(self, repository: Repository) -> tuple[Loaded, list[bytes], list[Problem]]:
        """Its records, and their facts under all that models and people have said."""
        key = repository.key
        if key not in self._loaded:
            self._load([repository])
        loaded = self._loaded.pop(key)
        facts = loaded.extraction.facts()
        opinions, problems = self._opinions.find(loaded.records, repository.settings)
        if opinions:
            known = self._cache("weighed", key)
            weighed = weigh_opinions(facts, loaded.extraction, opinions, known, self._workers, self._progress)
            self._generation.write_derived("weighed", weighed, key)
        return loaded, facts, [*problems, *long_text_warnings(loaded.records)]

    def _load(self, group: Sequence[Repository], meanwhile: Meanwhile | None = None) -> None:
        self._loaded = {}  # before the next records come in
        for repository in group:
            records = repository.records()
            extraction = Extraction.of(records, self._cache("facts", repository.key))
            self._loaded[repository.key] = Loaded(records, extraction.marks(records), extraction)

        def prepare() -> None:
            if meanwhile:
                for key, loaded in self._loaded.items():
                    meanwhile(key, loaded)

        extractions = [each.extraction for each in self._loaded.values()]
        run_extractions(extractions, self._workers, self._progress, prepare)

    def _cache(self, name: str, key: str) -> FactCache:
        return self._generation.find_derived(name, FactCache, key) or {}


def _in_groups(repositories: Iterable[Repository]) -> Iterator[list[Repository]]:
    group: list[Repository] = []
    size = 0
    for repository in repositories:
        if group and size + repository.size > _RECORDS_TOGETHER:
            yield group
            group, size = [], 0
        group.append(repository)
        size += repository.size
    if group:
        yield group
