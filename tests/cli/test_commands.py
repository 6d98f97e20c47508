import io
import json
import os
import shlex
import signal
import subprocess
import sys
import time

import pytest
import rdflib

import kg
from tests.pipeline.changes import DOUBLE_FREE, FEATURE, LEAK, numbers, triples

KG = [sys.executable, "-m", "kg"]


def test_the_demo_says_what_it_found_and_every_suggestion_works(run, tmp_path):
    demo = run("demo")
    assert demo.status == 0
    assert all(word in demo.out for word in ("invented", "unclassified", "index.html"))
    assert (tmp_path / "kg-graph" / "index.html").is_file()
    suggestions = [line[8:] for line in demo.out.splitlines() if line[8:].startswith("kg ")]
    assert len(suggestions) > 2
    for suggestion in set(suggestions) - {"kg serve"}:
        answer = run(*shlex.split(suggestion)[1:])
        assert (answer.status, len(answer.out.splitlines()) > 1) == (0, True)


def test_the_demo_stays_out_of_a_real_graph(run, write_records):
    run("build", write_records(LEAK))
    assert run("demo").status == 1
    assert numbers(kg.load()) == [42]


def test_the_environment_names_the_graph(run, write_records, monkeypatch):
    monkeypatch.setenv("KG_GRAPH", "elsewhere")
    run("build", write_records(LEAK))
    assert numbers(kg.load("elsewhere")) == [42]


@pytest.mark.parametrize("arguments", [[], ["-g", "elsewhere"], ["--graph", "elsewhere"], ["-g", "absent"]])
def test_a_plain_refresh_ends_like_one_with_more_options(run, write_records, monkeypatch, arguments):
    monkeypatch.setenv("KG_GRAPH", "other" if arguments else "elsewhere")
    source = write_records(LEAK)
    run("build", source, "-g", "elsewhere")
    source.write_text(source.read_text() + "\n{broken\n")
    run("build", "-g", "elsewhere", "--jobs", "1")
    assert run("build", *arguments) == run("build", *arguments, "--jobs", "1")
    assert run("build", *arguments).status in (1, 2)


@pytest.mark.parametrize("arguments", [[], ["--jobs", "1"]])
def test_an_interrupted_refresh_ends_quietly(run, monkeypatch, arguments):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("kg.api.build", interrupt)
    assert run("build", *arguments) == (130, "", "")


def test_extract_prints_one_line_a_record_with_every_key(run, write_records, tmp_path):
    source = write_records(FEATURE, DOUBLE_FREE, FEATURE)
    rows = [json.loads(line) for line in run("extract", source, "--format", "jsonl").out.splitlines()]
    assert [(row["number"], row["is_fix"]) for row in rows] == [(43, False), (41, True), (43, False)]
    assert rows[0].keys() == rows[1].keys()
    assert (
        rows[1]["causes"][0].items()
        >= {"id": "DoubleFree", "basis": "stated", "quote": "double free"}.items()
    )
    assert (
        rows[1]["links"][0].items() >= {"relation": "introducedBy", "repo": "acme/lib", "number": 37}.items()
    )
    assert rows == list(kg.facts(source))
    assert not (tmp_path / "kg-graph").exists()


def test_extract_marks_the_evidence_that_a_graph_leaves_out(run, write_records):
    source = write_records({"repo": "acme/lib", "number": 7, "title": "Fix dtype and layout of the scripts"})
    (row,) = kg.facts(source)
    doubted = {cause["id"] for cause in row["causes"] if cause["tentative"] and cause["basis"] == "stated"}
    assert doubted
    assert all(f'{name}? "' in run("extract", source).out for name in doubted)
    run("build", source)
    kept = kg.load().query("SELECT ?id { ?bug kg:cause/skos:notation ?id }")
    assert {str(found["id"]) for found in kept} == {cause["id"] for cause in row["causes"]} - doubted


def test_extract_reads_a_pipe_and_build_refuses_one(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"body": "Fix double free"}')))
    row = json.loads(run("extract", "-", "--format", "jsonl").out)
    assert (row["title"], row["causes"][0]["id"]) == (None, "DoubleFree")
    assert "save it to a file" in run("build", "-").err


def test_extract_prints_turtle_with_quotes(run, write_records):
    graph = rdflib.Graph().parse(data=run("extract", write_records(LEAK), "--format", "turtle").out)
    assert rdflib.Literal("内存泄漏") in set(graph.objects())


def test_show_prints_facts_with_their_sentences(run, write_records):
    run("build", write_records(DOUBLE_FREE))
    shown = run("show", "#41").out
    assert all(text in shown for text in ("DoubleFree", "stated", "It crashes when the engine is rebuilt"))
    assert json.loads(run("show", "41", "--format", "json").out)["files"] == ["src/pad.cc"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["build", "absent.jsonl"], 1, "no such file"),
        (["build", "empty.txt"], 1, "empty"),
        (["build", "binary.txt"], 1, "binary"),
        (["query", "SELECT ?x WHERE {"], 1, "invalid SPARQL"),
        (["show", "999"], 1, "999"),
        (["export", "-o", "absent/out.ttl"], 1, "cannot write"),
        (["query", "causes", "-g", "absent"], 1, "no graph"),
        (["build", "empty.txt", "--repo", "lib"], 2, "OWNER/NAME"),
        (["build", "empty.txt", "--since", "01/02/2024"], 2, "--since"),
        (["build", "empty.txt", "--jobs", "0"], 2, "--jobs"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, write_records, tmp_path, arguments, status, cause):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)) * 8)
    before = triples(kg.build(write_records(DOUBLE_FREE)))
    outcome = run(*arguments)
    assert (outcome.status, outcome.out, len(outcome.err.splitlines())) == (status, "", 1)
    assert cause in outcome.err
    assert triples(kg.load()) == before


def test_one_bad_file_among_many_is_named_and_skipped(run, write_records, tmp_path):
    (tmp_path / "empty.txt").touch()
    outcome = run("build", "empty.txt", write_records(LEAK))
    assert (outcome.status, "empty.txt" in outcome.err) == (1, True)
    assert numbers(kg.load()) == [42]


@pytest.mark.parametrize("on_terminal", [False, True])
def test_titles_stay_text_on_the_terminal(run, write_records, monkeypatch, on_terminal):
    source = write_records({"number": 1, "title": "Fix leak [/bold] :smile: \x1b]0;owned\x07 \x9b2J"})
    run("build", source)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    monkeypatch.setenv("COLUMNS", "300")
    titles = "SELECT ?t { ?pr dcterms:title ?t }"
    for arguments in (
        ["show", 1],
        ["query", titles],
        ["query", titles, "--format", "json"],
        ["extract", source],
    ):
        shown = run(*arguments).out
        assert "[/bold] :smile:" in shown
        assert not any(code in shown for code in ("\x1b]", "\x07", "\x9b"))
    assert ("\x9b" in run("export").out) != on_terminal


def test_chinese_goes_in_and_out_under_an_ascii_locale(sample_graph):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    query = 'SELECT ?name { ?class skos:prefLabel "空指针"@zh ; skos:broader/skos:prefLabel ?name }'
    done = subprocess.run([*KG, "query", query, "-g", sample_graph.path], env=env, capture_output=True)
    assert "内存错误" in done.stdout.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_stops_an_endless_query(sample_graph):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    with subprocess.Popen([*KG, "query", endless, "-g", sample_graph.path]) as query:
        try:
            time.sleep(2)
            assert query.poll() is None
            query.send_signal(signal.SIGINT)
            assert query.wait(timeout=10) != 0
        finally:
            query.kill()


def test_a_query_loads_no_heavy_library(sample_graph):
    command = [sys.executable, "-X", "importtime", *KG[1:], "query", "causes", "-g", sample_graph.path]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pyoxigraph" in imported
    assert not imported & {"spacy", "rdflib", "networkx", "numpy", "pandas", "httpx"}
