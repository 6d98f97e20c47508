"""Invented records, and ways to compare graphs."""

import io

from msgspec.structs import replace

from kg.model import Knowledge
from kg.store.encoding import Digests, order_of
from kg.store.folder import GraphFolder
from kg.viz.page import render_shard
from kg.viz.part import select_part
from kg.viz.payload import Drawing, Earlier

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


def drawn_anew(knowledge, digests, drawing, elsewhere=()):
    """A repository's rows, none of them kept, with the numbers that things have in the drawing."""
    part = select_part(knowledge, focus=None, only=None)
    order = order_of(part.changes, part.components, part.bugs)
    numbers = replace(drawing, rows={}, keys={}, places={})
    return render_shard(knowledge, part, elsewhere, Earlier(numbers, digests, order))


def assert_rows_are_fresh(graph):
    generation = GraphFolder(graph.path).published()
    whole = generation.read_knowledge()
    for key in whole.projects:
        own = replace(generation.read_derived("knowledge", Knowledge, key), concepts=whole.concepts)
        drawing = generation.read_derived("page", Drawing, key)
        digests = generation.read_derived("nodes", Digests, key)
        assert drawing == drawn_anew(own, digests, drawing, whole.changes.keys() - own.changes.keys())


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
