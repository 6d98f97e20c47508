"""Small graphs to ask, made by the real extractor and linker."""

from functools import cached_property

from kg.analysis.patches import Patches
from kg.analysis.questions import Questions
from kg.analysis.similar.glossary import load_glossary
from kg.analysis.similar.index import SearchIndex, index_bugs
from kg.link.first_changes import first_changes
from kg.store.encoding import order_of, pack_knowledge
from tests.link.graphs import Graph, pull, read

__all__ = ["ask", "ask_clone", "numbers", "pull", "said"]


class Asked(Questions):
    def __init__(self, knowledge, records=()):
        self._knowledge = knowledge
        self._patches = Patches(lambda: records)

    @cached_property
    def _search_index(self):
        return SearchIndex(glossary(), self.index({}))

    def index(self, known):
        own = self._knowledge
        order = order_of(own.changes.values(), own.components.values(), own.bugs.values())
        _, digests = pack_knowledge(own, order)
        changes = list(self._knowledge.changes.values())
        first = first_changes(changes)

        def history_of(file):
            return [(changes[at].iri, changes[at].record.title) for at in first.get(file, ())]

        return index_bugs(self._knowledge, self._patches, history_of, glossary(), known, digests)


def glossary():
    return load_glossary(())


def ask(*records):
    return Asked(Graph(records).knowledge, records)


def ask_clone(repo):
    reading = read(repo)
    return Asked(Graph(reading.records, [reading.history]).knowledge, reading.records)


def numbers(table):
    return [row["number"] for row in table]


def said(table):
    return " ".join(table.notes)
