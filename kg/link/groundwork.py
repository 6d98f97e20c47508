"""The part of linking that needs no facts, and so can run while they are extracted."""

import dataclasses
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence, Set
from copy import copy
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from kg.link.first_changes import first_changes
from kg.link.index import Index, Notes
from kg.link.naming import name_records
from kg.link.neighbours import Outline
from kg.link.node import Node
from kg.link.preferences import preferences_of
from kg.link.tree import Tree
from kg.model import Component, Fact, Facts, History, PullRequest, Settings

_NO_FACTS = Facts(Fact("NotFix", "inferred", 0, "outline"))


class Groundwork:
    """Each project's changes, named and indexed, with their files. `link` builds on it, and only once.

    `names` has the current name of each renamed repository.
    """

    def __init__(
        self,
        records: Sequence[PullRequest],
        histories: Sequence[History],
        settings: Settings,
        names: Mapping[str, str],
    ) -> None:
        self.settings = settings
        self._places: dict[str, list[int]] = defaultdict(list)  # of each project's records
        for at, record in enumerate(records):
            self._places[record.project].append(at)
        self.histories = _histories(histories, records, self._places, names)
        self.components: dict[str, Component] = {}
        self.indexes: dict[str, Index] = {}
        self.trees: dict[str, Tree] = {}
        for key, places in sorted(self._places.items()):
            history = self.histories.get(key)
            index = self.indexes[key] = _index(key, [records[at] for at in places], history, settings)
            live = frozenset(history.live_paths) if history else None
            self.trees[key] = Tree(key, index.nodes, live or None, preferences_of(settings), self.components)

    @cached_property
    def nodes(self) -> list[Node]:
        return [node for index in self.indexes.values() for node in index.nodes]

    def make_tables(self) -> None:
        """Those that links would make when they first need them."""
        for index in self.indexes.values():
            index.make_tables()

    def add_facts(self, facts: Sequence[Facts]) -> None:
        """One for each record."""
        preferences = preferences_of(self.settings) if self.settings.aliases or self.settings.ignore else None
        for key, index in self.indexes.items():
            for node in index.nodes:
                found = facts[self._places[key][node.position]]
                node.facts = preferences.apply_to_facts(found) if preferences else found

    @property
    def index(self) -> Index:
        """Like all that follows, it is for the groundwork of a single project."""
        (index,) = self.indexes.values()
        return index

    @property
    def tree(self) -> Tree:
        return self.trees[self.index.namer.key]

    @cached_property
    def touches(self) -> list[int]:
        """For each change, a hash of its files."""
        return [xxh3_64_intdigest("".join(node.touches).encode()) for node in self.nodes]

    @cached_property
    def first_changes(self) -> dict[str, list[int]]:
        return first_changes(self.nodes)

    def history_of(self, file: str) -> list[tuple[str, str]]:
        """The IRI and title of its first changes."""
        return [(self.nodes[at].iri, self.nodes[at].record.title) for at in self.first_changes.get(file, ())]

    def part(self, positions: Set[int], notes: Notes) -> "Groundwork":
        """Some changes, to be linked by themselves. This groundwork stays unused."""
        index, part = self.index, copy(self)
        part.nodes = [dataclasses.replace(index.nodes[at], edges={}) for at in sorted(positions)]
        part.indexes = {index.namer.key: Index(index.namer, part.nodes, notes.without(positions))}
        part.components = dict(self.components)
        return part


def outlined(key: str, outline: Outline, settings: Settings) -> Index:
    """Another repository's changes, which can be linked to and state nothing themselves."""
    history = _histories(outline.histories, outline.records, [key], {}).get(key)
    index = _index(key, outline.records, history, settings)
    for node in index.nodes:
        node.touches = (node.iri,) if node.record.files else ()  # no file of another repository is ours
    return index


def _index(key: str, records: list[PullRequest], history: History | None, settings: Settings) -> Index:
    namer = name_records(key, records)
    nodes = [
        Node(position, *namer.change(record), record, _NO_FACTS, _on_release(record, history, settings))
        for position, record in enumerate(records)
    ]
    return Index(namer, nodes)


def _histories(
    histories: Sequence[History],
    records: Sequence[PullRequest],
    projects: Container[str],
    names: Mapping[str, str],
) -> dict[str, History]:
    """By project. Of two clones the one with the later tip counts; its records may have got another name."""
    if not histories:
        return {}
    if len(histories) == 1 and histories[0].project in projects:
        return {histories[0].project: histories[0]}
    tips = {history.default.tip for history in histories}
    dates = {record.sha: record.merged_at or "" for record in records if record.sha in tips}
    clones = {(record.root, record.host, record.repo): record for record in records if record.root}
    nameless = {replace(record, repo=None).project: record.project for record in clones.values()}
    by_name = {(record.repo or "").lower(): record.project for record in clones.values()}
    found = {}
    for history in sorted(histories, key=lambda history: (dates.get(history.default.tip, ""), history.path)):
        key, name = history.project, history.project.partition("/")[2]
        if key not in projects:
            key = nameless.get(key) or by_name.get(names.get(name, name).lower(), key)
        found[key] = replace(history, project=key)
    return found


def _on_release(record: PullRequest, history: History | None, settings: Settings) -> bool:
    if record.landing:
        return not record.landing.on_default
    if not record.base or (history and record.base == history.default.name):
        return False
    return any(fnmatchcase(record.base, pattern) for pattern in settings.release_branches)
