import os
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from kg.errors import NotFoundError
from kg.model import Behaviour, FileChange
from kg.viz.edges import behaviour_name
from kg.viz.page import build_network, render_page
from tests.viz.graphs import ARENA, LEAK, crowd, embedded, knowledge_of, library, pull

PULL = "https://github.com/acme/lib/pull/"


def numbers(html):
    return sorted(int(row[2][1:]) for row in embedded(html, "shards")[0]["changes"])


def main_components(html):
    (payload,) = embedded(html, "shards")
    return {payload["components"][number - len(payload["changes"])][2] for number in payload["main"]}


def iri_of(label):
    return next(iri for iri, component in library().components.items() if component.label == label)


def test_the_overview_ranks_a_cut_through_the_directories():
    assert main_components(render_page(library())) == {"src/memory", "python/io", "src/cuda", "src/ops"}


def test_fixes_with_no_files_are_placed_by_the_names_that_they_give():
    knowledge = knowledge_of(pull(1, "Fix it", symbol="Pad"), pull(2, "Fix it more", backend="xpu"))
    assert main_components(render_page(knowledge)) == {"Pad", "xpu"}


def test_only_a_part_of_few_fixes_opens_as_a_network():
    assert embedded(render_page(crowd()), "opening") is None
    opening = embedded(render_page(crowd(), focus="src/net"), "opening")
    assert sum(node["kind"] == "fix" for node in opening["nodes"]) == 6


def test_the_pyvis_network_tells_kinds_apart_and_names_its_edges(sample_graph):
    network = sample_graph.to_pyvis(focus="178")
    assert type(network).__module__ == "pyvis.network"
    looks = {(node["kind"], node["shape"], node["color"]) for node in network.nodes}
    assert {kind for kind, _, _ in looks} >= {"fix", "component", "cause"}
    assert len(looks) == len({colour for _, _, colour in looks})
    label = {node["id"]: node["label"] for node in network.nodes}
    edges = {(label[edge["from"]], edge["label"], label[edge["to"]]) for edge in network.edges}
    assert {("#178", "cause", "Use after free"), ("#178", "introduced by", "#175")} < edges


def test_the_pyvis_network_has_every_fix_and_a_page_in_any_locale():
    network = build_network(crowd())
    assert sum(node["kind"] == "fix" for node in network.nodes) == 70
    assert build_network(library()).generate_html().isascii()


@pytest.mark.parametrize(
    ("mood", "action", "name"),
    [
        ("did", "call", "calls"),
        ("did", "pass", "passes"),
        ("did", "copy", "copies"),
        ("omitted", "check", "does not check"),
        ("should", "release", "should release"),
    ],
)
def test_a_behaviour_is_named_in_plain_english(mood, action, name):
    assert behaviour_name(Behaviour(None, mood, action, None, "test", None)) == name


def test_the_page_is_the_same_whatever_the_order_of_sets():
    code = (
        "import hashlib; from kg.viz.page import render_page; from tests.viz.graphs import library;"
        "pages = [render_page(library(), focus=focus) for focus in (None, 'src', '4')];"
        "print(hashlib.sha1(repr(pages).encode()).hexdigest())"
    )
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", code],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONHASHSEED": seed},
            stdout=subprocess.PIPE,
        )
        for seed in "12"
    ]
    first, second = (run.communicate()[0] for run in runs)
    assert first
    assert first == second


def test_only_the_sample_is_called_invented(sample_graph):
    assert "Invented sample" in render_page(sample_graph._knowledge)
    assert "Invented sample" not in render_page(library())


@pytest.mark.parametrize(
    ("focus", "expected"),
    [
        ("src/cuda", [8, 11]),
        ("./src/cuda/", [8, 11]),
        (ARENA, [2, 7, 12]),
        ("arena.cc", [2, 7, 12]),
        ("Arena::Grow", [2]),
        ("CUDA", [8]),
        ("MemoryError", [2, 3, 7, 12]),
        ("bug:DoubleFree", [7]),
        ("double free", [7]),
        ("崩溃", [3]),
        ("5", [1, 4, 5, 6]),
        ("acme/lib#10", [10]),
        (f"{PULL}10", [10]),
    ],
)
def test_a_focus_keeps_one_part(focus, expected):
    assert numbers(render_page(library(), focus=focus)) == expected


def test_a_focus_may_be_a_former_path():
    record, facts = pull(2, "Move it", fix=None, merged_at="2024-06-01T00:00:00Z")
    moved = replace(record, files=(FileChange("lib/new.cc", "renamed", "src/old.cc"),)), facts
    knowledge = knowledge_of(pull(1, "Fix a leak", "src/old.cc", facts=[LEAK]), moved, pull(3, "Fix", "b.cc"))
    assert numbers(render_page(knowledge, focus="src/old.cc")) == [1, 2]


@pytest.mark.parametrize(
    ("focus", "message"),
    [("src/memroy", "nearest: src/memory"), ("MemoryLeek", "nearest: MemoryLeak"), ("99", "99 is not in")],
)
def test_an_unknown_focus_names_the_nearest(focus, message):
    with pytest.raises(NotFoundError, match=message):
        render_page(library(), focus=focus)


def test_a_query_keeps_the_narrowest_things_that_it_returned():
    leak = library().concepts["MemoryLeak"].iri
    assert numbers(render_page(library(), only=[f"{PULL}2", iri_of(ARENA), leak])) == [2]
    assert numbers(render_page(library(), only=library().changes[f"{PULL}4"].bugs)) == [4, 6]
    assert numbers(render_page(library(), only=[iri_of(ARENA), leak])) == [2, 12]
    assert numbers(render_page(library(), only=[leak])) == [2, 3, 12]


def test_a_query_and_a_focus_keep_what_they_share():
    assert numbers(render_page(library(), focus=ARENA, only=[f"{PULL}2", f"{PULL}8"])) == [2]
    with pytest.raises(NotFoundError, match="nothing about"):
        render_page(library(), focus=ARENA, only=[f"{PULL}8"])


def test_a_query_with_nothing_to_draw_says_so():
    with pytest.raises(NotFoundError, match=r"select one, such as \?pr"):
        render_page(library(), only=[])
