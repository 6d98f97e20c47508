"""Repositories are linked one at a time, and give the graph that linking them together would."""

import json

import pytest
from pyoxigraph import RdfFormat, Store
from typer.testing import CliRunner

import kg
from kg.cli.app import app
from kg.pipeline import derive
from tests.pipeline.changes import LEAK, assert_rows_are_fresh, causes, numbers, triples

SHA = "9f2c1ab" * 5 + "9f2c1"


def pull(repo, number, title, body="", **fields):
    merged = f"2024-05-{number:02d}T08:30:00Z"
    files = [f"src/{repo.partition('/')[2]}.cc"]
    about = {"repo": repo, "number": number, "title": title, "body": body, "merged_at": merged}
    return about | {"files": files, "author": "dev-a"} | fields


CORE = [
    pull("Acme/Core", 1, "[CUDA] Add the arena", sha=SHA),
    pull("Acme/Core", 2, "[CUDA] Fix double free in Arena", "Fixes other/thing#9."),
    pull("Acme/Core", 7, "Tidy the arena", "Follow-up to acme/app#5."),
]
APP = [
    pull(
        "acme/app",
        3,
        "[CUDA] Fix a crash in the loader",
        f"Introduced by https://github.com/acme/core/commit/{SHA}.",
    ),
    pull("acme/app", 4, "Mention things", "See Other/Thing#9, acme/core#2 and acme/core#8."),
    pull("acme/app", 5, "Tidy the loader", "Follow-up to acme/core#7."),
]
ALONE = [pull("acme/alone", 6, "Fix deadlock in Queue")]


@pytest.fixture
def linked(monkeypatch):
    """The repositories that builds have linked."""
    names, link = [], derive.link_repository

    def noting(job, *prepared):
        names.append(job.records[0].repo)
        return link(job, *prepared)

    monkeypatch.setattr(derive, "link_repository", noting)
    return names


def test_one_at_a_time_gives_what_all_together_give(tmp_path, write_records):
    source = write_records(*(record for pair in zip(CORE, APP, strict=True) for record in pair), *ALONE)
    graph = kg.build(source, tmp_path / "graph")
    together = Store()
    together.load(
        CliRunner().invoke(app, ["extract", str(source), "--format=turtle"]).stdout, RdfFormat.TURTLE
    )
    expected = {f"{quad.triple} .".encode() for quad in together}
    subjects = {line.split()[0] for line in expected}
    assert {line for line in triples(graph) if line.split()[0] in subjects} == expected
    assert graph.query("ASK { ?fix kg:introducedBy <https://github.com/Acme/Core/pull/1> }")
    assert [row["n"] for row in graph.query("SELECT ?n { ?pr kg:number ?n ; kg:followsUp [] }")] == [7]
    assert not graph.validate()
    components = graph.query("SELECT ?each { ?each a kg:Component }")
    assert f"{len(components)} components" in str(graph)


def test_an_update_links_only_what_changed_and_what_links_to_it(tmp_path, write_records, linked):
    folder = tmp_path / "graph"
    core, others = write_records(*CORE[:2]), write_records(*APP, *ALONE, name="others.jsonl")
    kg.build([core, others], folder)
    for records in ([*CORE[:2], pull("Acme/Core", 8, "Add a pool")], CORE, CORE[1:2]):
        write_records(*records)
        linked.clear()
        updated = kg.build(graph=folder)
        assert set(linked) == {"Acme/Core", "acme/app"}
        fresh = kg.build([core, others], tmp_path / f"fresh-{len(records)}-{records[-1]['number']}")
        assert triples(updated) == triples(fresh)
        assert (folder / "index.html").read_bytes() == (fresh.path / "index.html").read_bytes()
        assert_rows_are_fresh(updated)
    assert triples(kg.forget(core, folder)) == triples(kg.build(others, tmp_path / "rest"))


def test_a_large_change_loads_the_store_anew(tmp_path, write_records, monkeypatch):
    kg.build(write_records(*CORE, *ALONE), tmp_path / "graph")
    monkeypatch.setattr("kg.pipeline.storing._WORTH_UPDATING", 0)
    source = write_records(*CORE[:1], *ALONE)
    assert triples(kg.build(source, tmp_path / "graph")) == triples(kg.build(source, tmp_path / "fresh"))


def test_a_correction_must_mean_one_repository(tmp_path, write_records):
    (config := tmp_path / "kg.toml").write_text(
        '[corrections.42]\ncauses = ["Deadlock"]\n[corrections.6]\ncauses = ["MemoryLeak"]'
    )
    source = write_records(LEAK, LEAK | {"repo": "acme/app"}, *ALONE)
    graph = kg.build(source, tmp_path / "graph", config=config)
    assert (causes(graph, 6), causes(graph, 42)) == (["MemoryLeak"], ["MemoryLeak"] * 2)
    assert ["ambiguous in acme/app, acme/lib" in problem.message for problem in graph.problems] == [True]


def test_a_file_names_many_sources_and_one_that_fails_stops_no_other(tmp_path, caplog):
    for name, records in {"core.jsonl": CORE, "my app.jsonl": APP}.items():
        (tmp_path / name).write_text(json.dumps(records))
    listing = "# ours\r\ncore.jsonl\r\n\r\n absent.jsonl \r\nmy app.jsonl"
    (tmp_path / "sources.txt").write_text(listing, encoding="utf-8-sig")
    arguments = ["build", "--sources-from", str(tmp_path / "sources.txt"), "-g", str(tmp_path / "graph")]
    assert CliRunner().invoke(app, arguments).exit_code == 1
    assert numbers(kg.load(tmp_path / "graph")) == [1, 2, 3, 4, 5, 7]
    assert f"{tmp_path / 'absent.jsonl'}: no such file" in caplog.text
