"""The data inside the page, as rows that refer to each other by number. `data.js` reads them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import msgspec

from kg.model import Bug, Change, Component, Knowledge
from kg.model.base import Frozen
from kg.store.encoding import Order, Pieces, encode_fields, order_of
from kg.store.packed import EMPTY, Packed, Repacked
from kg.tables import picked, without
from kg.viz.counting import Tally
from kg.viz.edges import EdgeFinder
from kg.viz.numbering import EdgeType, Numbering
from kg.viz.overview import main_components
from kg.viz.part import Part
from kg.viz.rows import RowWriter, as_json, row_keys

_NUMBERED = ("changes", "components")
_LISTS = (*_NUMBERED, "bugs")


class _Rows(Frozen, frozen=True):
    content: memoryview  # each with a comma after it


class Shard(Frozen, frozen=True):
    """All of a page's rows, or one repository's. It names another shard's change by its IRI."""

    tables: bytes  # a JSON object with all but the rows
    changes: _Rows
    components: _Rows
    bugs: _Rows

    @classmethod
    def of(cls, drawing: Pieces) -> "Shard":
        return msgspec.msgpack.decode(b"".join(drawing), type=cls)

    def pieces(self) -> Iterator[bytes | memoryview]:
        """Of one JSON object."""
        yield self.tables.removesuffix(b"}")
        for name in _LISTS:
            yield from (b',"%b":[' % name.encode(), getattr(self, name).content[:-1], b"]")
        yield b"}"


class Drawing(Frozen, frozen=True):
    """What a shard is kept as: with all that the next one needs in order to keep its rows."""

    changes: Packed
    components: Packed
    bugs: Packed
    keys: dict[str, list[bytes]]  # by list, for each row a hash of all that it was made from
    numbers: dict[str, list[int]]  # by list, the number of each row's node
    classes: dict[str, int]  # and that of each class
    stems: dict[str, int]
    edge_types: list[EdgeType]
    places: dict[str, list[str]]  # of each bug that the rankings count

    def number_of(self, iri: str) -> int | None:
        for name, rows in (("components", self.components), ("changes", self.changes)):
            if (at := rows.positions.get(iri)) is not None:
                return self.numbers[name][at]
        return self.classes.get(iri)

    def free_number(self) -> int:
        return max(chain(*self.numbers.values(), self.classes.values()), default=-1) + 1

    def row_of(self, name: str, iri: str, key: bytes) -> bytes | None:
        """None unless it still holds."""
        rows: Packed = getattr(self, name)
        at = rows.positions.get(iri)
        return bytes(rows.entry(iri)) if at is not None and self.keys[name][at] == key else None


_BLANK = Drawing(EMPTY, EMPTY, EMPTY, defaultdict(list), defaultdict(list), {}, {}, [], {})


class Earlier(NamedTuple):
    """Where a repository's page stands, and what its rows must be checked against."""

    drawing: Drawing | None
    digests: Mapping[str, bytes]  # of all its nodes as they now are
    order: Order


def project_names(knowledge: Knowledge, part: Part) -> dict[str, str | None]:
    """By key."""
    whole = () if part.description else knowledge.projects  # an update may draw none of its changes
    keys = sorted({change.record.project for change in part.changes}.union(whole))
    return {key: knowledge.projects[key].name if key else None for key in keys}


def draw(
    knowledge: Knowledge, part: Part, tally: Tally, finder: EdgeFinder, earlier: Earlier | None = None
) -> Pieces:
    """A `Drawing`. Of `earlier` rows it keeps those that still hold, and those of nodes outside the part."""
    before = (earlier and earlier.drawing) or _BLANK
    order = earlier.order if earlier else order_of(part.changes, part.components, part.bugs)
    keys = row_keys(part, finder, earlier.digests) if earlier else dict.fromkeys(chain(*order.values()), b"")
    names = project_names(knowledge, part)
    numbering = Numbering(before.number_of, before.free_number(), before.stems, before.edge_types, names)
    nodes = {each.iri: numbering.nodes[each.iri] for name in _NUMBERED for each in getattr(part, name)}
    classes = {each.iri: numbering.nodes[each.iri] for each in knowledge.concepts.values()}
    rows = _rows(part, order, keys, before, RowWriter(knowledge, tally, finder, numbering))
    is_whole = len(part.changes) == len(order["changes"])  # as whenever a record has gone
    if is_whole:  # the paths that went with it must leave the page too
        numbering.keep_stems_of(chain(*order.values()))

    numbers = {name: rows[name].beside(before.numbers[name], nodes) for name in _NUMBERED}
    in_turn = [*numbers["changes"], *numbers["components"], *classes.values()]
    places = picked(without(before.places, keys) | tally.places, order["bugs"])
    tables = {
        "projects": list(names.values()),
        "numbers": None if in_turn == list(range(len(in_turn))) else in_turn,
        "iriStems": {number: stem for stem, number in numbering.stems.items()},
        "edgeTypes": list(numbering.edge_types),
        "main": [numbering.nodes[iri] for iri in main_components(knowledge.components, places)],
        "subjects": [numbering.nodes[thing.iri] for thing in part.subjects],
    }
    for_next_time = {
        "keys": {name: rows[name].beside(before.keys[name], keys) for name in _LISTS},
        "numbers": numbers,
        "classes": classes,
        "stems": dict(numbering.stems),
        "edge_types": list(numbering.edge_types),
        "places": places,
    }
    return encode_fields({"tables": as_json(tables), **rows, **for_next_time})


def _rows(
    part: Part, order: Order, keys: Mapping[str, bytes], before: Drawing, writer: RowWriter
) -> dict[str, Repacked]:
    def row(name: str, node: Change | Component | Bug) -> bytes:
        return before.row_of(name, node.iri, keys[node.iri]) or writer.write(node) + b","

    new = {name: {node.iri: row(name, node) for node in getattr(part, name)} for name in _LISTS}
    return {name: Repacked(order[name], new[name], getattr(before, name)) for name in _LISTS}
