"""Invented records, and ways to compare graphs."""

import io
import json

import msgspec
from msgspec.structs import replace

from kg.store.encoding import PackedKnowledge, order_of
from kg.store.folder import GraphFolder
from kg.viz.page import render_shard
from kg.viz.part import select_part
from kg.viz.shards import Drawing, Earlier, Shard

DOUBLE_FREE = {
    "number": 41,
    "title": "Fix double free in PadPlugin",
    "body": "It crashes when the engine is rebuilt. Regression from #37.",
    "state": "merged",
    "merged_at": "2024-05-17T08:30:00Z",
    "files": ["src/pad.cc"],
}
LEAK = {"number": 42, "title": "修复 TileCache 内存泄漏", "files": ["src/cache.cc"]}
FEATURE = {"number": 43, "title": "Add a swish kernel", "files": ["src/swish.cc"]}


def triples(graph):
    output = io.BytesIO()
    graph.export(output, format="ntriples")
    return sorted(output.getvalue().splitlines())


def derived(folder, name):
    """Each repository's file of this name. A small graph's page does not show what an update patched."""
    return [path.read_bytes() for path in GraphFolder(folder).published().derived_paths(name)]


def assert_drawn_right(drawn, knowledge, digests, elsewhere=()):
    """A repository's rows are as if none had been kept, given the numbers that things have by now."""
    drawing = msgspec.msgpack.decode(drawn, type=Drawing)
    part = select_part(knowledge, focus=None, only=None)
    outdated = replace(
        drawing, keys={name: [b""] * len(keys) for name, keys in drawing.keys.items()}, places={}
    )
    earlier = Earlier(outdated, digests, order_of(part.changes, part.components, part.bugs))
    redrawn = b"".join(render_shard(knowledge, part, elsewhere, earlier))
    anew = msgspec.msgpack.decode(redrawn, type=Drawing)
    assert anew.stems.items() <= drawing.stems.items()  # an update keeps those of files that have moved
    assert replace(anew, stems=drawing.stems) == drawing
    tables = [json.loads(Shard.of([each]).tables) | {"iriStems": None} for each in (drawn, redrawn)]
    assert tables[0] == tables[1]


def assert_rows_are_fresh(graph):
    generation = GraphFolder(graph.path).published()
    whole = generation.read_knowledge()
    for path in generation.derived_paths("page"):
        own = msgspec.msgpack.decode(path.with_stem("knowledge").read_bytes(), type=PackedKnowledge).unpack()
        digests = msgspec.msgpack.decode(path.with_stem("nodes").read_bytes())
        elsewhere = whole.changes.keys() - own.changes.keys()
        assert_drawn_right(path.read_bytes(), replace(own, concepts=whole.concepts), digests, elsewhere)


def numbers(graph):
    return sorted(row["n"] for row in graph.query("SELECT ?n { ?pr a kg:PullRequest ; kg:number ?n }"))


def causes(graph, number):
    query = f"SELECT ?id {{ ?pr kg:number {number} ; kg:fixes/kg:cause/skos:notation ?id }}"
    return sorted(row["id"] for row in graph.query(query))


def generations(folder):
    return sorted(path.name for path in (folder / "generations").iterdir())


def as_if_older(folder, **fields):
    """Make the published generation look like the intact work of another release."""
    generation = GraphFolder(folder).published()
    generation.seal(replace(generation.read_manifest(), software="older", **fields))


def make_unwritable(folder):
    """Permissions do not stop root, but a lock that is a folder stops every writer."""
    (folder / "build.lock").unlink(missing_ok=True)
    (folder / "build.lock").mkdir()
