"""The data inside the page, as rows that refer to each other by number. `data.js` reads them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from kg.model import Bug, Change, Component, Concept, Knowledge
from kg.model.base import Frozen
from kg.store.encoding import Order, order_of
from kg.tables import picked, without
from kg.viz.counting import Tally
from kg.viz.edges import EdgeFinder
from kg.viz.network import FEW_CHANGES, LOOKS, MOST_FIXES, ROOM
from kg.viz.numbering import EdgeType, Numbering
from kg.viz.overview import main_components
from kg.viz.part import Part
from kg.viz.rows import Row, RowWriter, as_json, row_keys

_BETWEEN_ROWS = b",\n"  # compact JSON has no other line breaks


class Shard(Frozen, frozen=True):
    """All of a page's rows, or one repository's. It names another shard's change by its IRI."""

    tables: bytes  # a JSON object with all but the rows
    rows: dict[str, bytes]  # of the `changes`, the `components` and the `bugs`

    def pieces(self) -> Iterator[bytes]:
        """Of one JSON object."""
        yield self.tables.removesuffix(b"}")
        for name, rows in self.rows.items():
            yield from (b',"%b":[' % name.encode(), rows, b"]")
        yield b"}"


class Drawing(Shard, frozen=True):
    """A shard, with what the next one needs in order to keep its rows."""

    keys: dict[str, bytes]  # for each row in turn, its node's IRI and a hash of all that it was made from
    nodes: dict[str, int]
    stems: list[str]
    edge_types: list[EdgeType]
    places: dict[str, list[str]]  # of each bug that the rankings count

    def rows_by_iri(self) -> dict[str, bytes]:
        rows = (row for rows in self.rows.values() if rows for row in rows.split(_BETWEEN_ROWS))
        return dict(zip(self.keys, rows, strict=False))


_BLANK = Drawing(b"", {}, {}, {}, [], [], {})


class Earlier(NamedTuple):
    """Where a repository's page stands, and what its rows must be checked against."""

    drawing: Drawing | None
    digests: Mapping[str, bytes]  # of all its nodes as they now are
    order: Order


def encode_common(concepts: Mapping[str, Concept], synonyms: Mapping[str, Sequence[str]]) -> str:
    """What all of a page's shards share."""
    return as_json(
        {
            "concepts": [_concept(each, synonyms.get(each.id, ())) for each in concepts.values()],
            "network": {"mostFixes": MOST_FIXES, "fewChanges": FEW_CHANGES, "room": ROOM, "looks": LOOKS},
        }
    ).decode()


def project_names(knowledge: Knowledge, part: Part) -> dict[str, str | None]:
    """By key."""
    whole = () if part.description else knowledge.projects  # an update may draw none of its changes
    keys = sorted({change.record.project for change in part.changes}.union(whole))
    return {key: knowledge.projects[key].name if key else None for key in keys}


def draw(
    knowledge: Knowledge, part: Part, tally: Tally, finder: EdgeFinder, earlier: Earlier | None = None
) -> Drawing:
    """Of `earlier` rows it keeps those that still hold, and those of the nodes that are not in the part."""
    before = (earlier and earlier.drawing) or _BLANK
    order = earlier.order if earlier else order_of(part.changes, part.components, part.bugs)
    numbering, names = (
        Numbering(before.nodes, before.stems, before.edge_types),
        project_names(knowledge, part),
    )
    numbering.projects.update((key, number) for number, key in enumerate(names))
    things = [*order["changes"], *order["components"], *(each.iri for each in knowledge.concepts.values())]
    numbers = list(map(numbering.nodes.__getitem__, things))
    keys = row_keys(part, finder, earlier.digests) if earlier else {}
    rows, write = before.rows_by_iri(), RowWriter(knowledge, tally, finder, numbering).write
    drawn: list[Change | Component | Bug] = [*part.changes, *part.components, *part.bugs]
    for node in drawn:
        if node.iri not in rows or keys[node.iri] != before.keys[node.iri]:
            rows[node.iri] = write(node)
    places = picked(without(before.places, keys) | tally.places, order["bugs"])
    stems, edge_types, nodes = list(numbering.stems), list(numbering.edge_types), numbering.nodes
    tables = {
        "projects": list(names.values()),
        "numbers": None if numbers == list(range(len(numbers))) else numbers,
        "iriStems": stems,
        "edgeTypes": edge_types,
        "main": [nodes[iri] for iri in main_components(knowledge.components, places)],
        "subjects": [nodes[thing.iri] for thing in part.subjects if thing.iri in nodes],
    }
    return Drawing(
        as_json(tables),
        {name: _BETWEEN_ROWS.join(map(rows.__getitem__, iris)) for name, iris in order.items()},
        picked(before.keys | keys, chain(*order.values())),
        dict(zip(things, numbers, strict=True)),
        stems,
        edge_types,
        places,
    )


def _concept(concept: Concept, synonyms: Sequence[str]) -> Row:
    return (
        concept.iri,
        concept.id,
        concept.kind,
        concept.label,
        concept.label_zh,
        concept.definition,
        concept.parent,
        concept.in_product,
        synonyms,
    )
