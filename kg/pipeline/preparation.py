"""All that linking a repository can do before it has the facts, which a worker may still be finding."""

from collections.abc import Mapping
from functools import cached_property

from kg.analysis.similar.index import IndexedBug
from kg.link.groundwork import Groundwork
from kg.pipeline.link_jobs import Linked
from kg.pipeline.past import KeptLedger, Past
from kg.pipeline.repositories import Repository
from kg.pipeline.repository_facts import Loaded
from kg.store.encoding import PackedKnowledge
from kg.store.generation import Generation
from kg.viz.shards import Drawing


class Preparation:
    """Each part is made when first needed. `linked` is what the last linking gave, if its files are here."""

    def __init__(
        self,
        generation: Generation,
        repository: Repository,
        loaded: Loaded,
        names: Mapping[str, str],
        linked: Linked | None,
    ) -> None:
        self._generation, self._repository, self._key = generation, repository, repository.key
        self._loaded, self._names, self._linked = loaded, names, linked
        self.histories = repository.histories()
        self.indexed = generation.find_derived("search", dict[str, IndexedBug], self._key) or {}
        self.drawn = generation.find_derived("page", Drawing, self._key)

    def work_ahead(self) -> None:
        if not self.past:
            self.groundwork.make_tables()
        kept: list[PackedKnowledge | Drawing | None] = [
            self.past.knowledge if self.past else None,
            self.drawn,
        ]
        for each in filter(None, kept):
            _ = each.changes.positions, each.components.positions, each.bugs.positions

    @cached_property
    def groundwork(self) -> Groundwork:
        return Groundwork(self._loaded.records, self.histories, self._repository.settings, self._names)

    @cached_property
    def past(self) -> Past | None:
        """None unless the earlier records still come first, unchanged."""
        kept = self._generation.find_derived("ledger", KeptLedger, self._key)
        if not (kept and self._linked and kept.fits(self._loaded.marks)):
            return None
        knowledge = self._generation.read_derived("knowledge", PackedKnowledge, self._key)
        return Past(self.groundwork, kept, knowledge, self._linked)
