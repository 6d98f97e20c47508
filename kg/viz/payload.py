"""The data inside the page, as rows that refer to each other by number. `data.js` reads them."""

from collections.abc import Iterator, Mapping, Sequence

from kg.model import Bug, Change, Component, Concept, Knowledge
from kg.model.base import Frozen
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

    keys: dict[str, list[bytes]]  # for each row, a hash of all that it was made from
    nodes: dict[str, int]
    stems: list[str]
    edge_types: list[EdgeType]

    def rows_by_key(self, name: str) -> dict[bytes, bytes]:
        rows = self.rows.get(name, b"").split(_BETWEEN_ROWS)
        return dict(zip(self.keys.get(name, ()), rows, strict=False))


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
    keys = sorted({change.record.project for change in part.changes})
    return {key: knowledge.projects[key].name if key else None for key in keys}


def draw(
    knowledge: Knowledge,
    part: Part,
    tally: Tally,
    finder: EdgeFinder,
    earlier: Drawing | None = None,
    digests: Mapping[str, bytes] | None = None,
) -> Drawing:
    """Given a hash of each of a repository's nodes, it keeps those of the `earlier` rows that still hold."""
    earlier = earlier or Drawing(b"", {}, {}, {}, [], [])
    numbering = Numbering(earlier.nodes, earlier.stems, earlier.edge_types)
    names = project_names(knowledge, part)
    numbering.projects.update((key, number) for number, key in enumerate(names))
    things: list[Change | Component | Concept] = [
        *part.changes,
        *part.components,
        *knowledge.concepts.values(),
    ]
    nodes = {thing.iri: numbering.nodes[thing.iri] for thing in things}
    keys = row_keys(part, finder, digests) if digests else {}
    write, rows = RowWriter(knowledge, tally, finder, numbering).write, {}
    lists: dict[str, Sequence[Change | Component | Bug]]
    lists = {"changes": part.changes, "components": part.components, "bugs": part.bugs}
    for name, own in lists.items():
        kept = map(earlier.rows_by_key(name).get, keys[name]) if keys else [None] * len(own)
        rows[name] = _BETWEEN_ROWS.join([row or write(node) for row, node in zip(kept, own, strict=True)])
    numbers, stems, edge_types = list(nodes.values()), list(numbering.stems), list(numbering.edge_types)
    tables = {
        "projects": list(names.values()),
        "numbers": None if numbers == list(range(len(numbers))) else numbers,
        "iriStems": stems,
        "edgeTypes": edge_types,
        "main": [nodes[iri] for iri in main_components(tally)],
        "subjects": [nodes[thing.iri] for thing in part.subjects if thing.iri in nodes],
    }
    return Drawing(as_json(tables), rows, keys, nodes, stems, edge_types)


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
