"""An updated graph equals one built from nothing, whatever happened in between."""

import json
import tempfile
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

import kg
from kg.pipeline import derive, storing
from kg.store.folder import GraphFolder
from kg.viz.rows import RowWriter
from tests.pipeline.changes import DOUBLE_FREE, FEATURE, LEAK, assert_rows_are_fresh, derived, triples
from tests.repos import Repo
from tests.viz.graphs import embedded

TEMPLATE = "Checklist: I looked for a null pointer dereference and found none of it."
TITLES = [
    "Fix double free in PadPlugin",
    "[XPU] 修复 TileCache 内存泄漏",
    "Add a swish kernel",
    "Fix crash introduced by #1",
    'Revert "Fix double free in PadPlugin"',
    "The arena ran dry in pad",
]
SETTINGS = [
    "",
    'ontology = ["own.ttl"]',
    'release_branches = ["lts-*"]',
    'ignore = ["src/*"]\n[corrections.2]\ncauses = ["Deadlock"]',
]

titles = st.sampled_from(TITLES)
actions = st.one_of(
    st.tuples(st.just("commit"), titles),
    st.tuples(st.just("force_push"), titles),
    st.tuples(st.just("backport"), titles),
    st.tuples(st.just("edit_record"), st.integers(1, 4), titles),
    st.tuples(st.just("configure"), st.sampled_from(SETTINGS)),
    st.tuples(st.sampled_from(["rename", "tag", "repeat_template", "forget_records"])),
)


class Project:
    """A clone and a file of records that change, with a graph that follows them."""

    def __init__(self, root):
        self.repo = Repo(root / "lib", remote="https://github.com/acme/lib")
        self.file, self.graph = root / "records.jsonl", root / "graph"
        self.records, self.number, self.path = {}, 0, "src/pad.cc"
        self.config, self.other = root / "kg.toml", root / "other.jsonl"
        self.config.touch()
        self.other.write_text(json.dumps({"repo": "acme/lib"} | LEAK))
        (root / "own.ttl").write_text('bug:MemoryLeak kg:signal "arena ran dry"@en .')
        self.commit("Add PadPlugin")
        self.commit(TITLES[0])

    def commit(self, title):
        self.number += 1
        lines = "".join(f"int pad_{line}();\n" for line in range(20))
        edit = f"void Pad::Run{self.number}() {{\n  use(p);\n}}\n"
        self.repo.commit(f"{title} (#{self.number})\n\n{TEMPLATE}", {self.path: lines + edit})

    def force_push(self, title):
        self.repo.git("reset", "--hard", "HEAD~")
        self.path = self.repo.git("ls-files")
        self.commit(title)

    def backport(self, title):
        self.repo.switch("release/1.0")
        self.commit(f"[cherry-pick] {title} (#2)")
        self.repo.switch("main")

    def rename(self):
        old, self.path = self.path, f"src/{self.number}/pad.cc"
        self.repo.move(old, self.path)
        self.commit("Move the plugin")

    def tag(self):
        self.commit("Prepare a release")
        self.repo.tag(f"v0.{self.number}")

    def edit_record(self, number, title):
        self.records[number] = {"repo": "acme/lib", "number": number, "title": title, "body": TEMPLATE}

    def repeat_template(self):
        for number in range(100, 130):
            self.edit_record(number, f"Fix kernel {number}")

    def configure(self, text):
        """New settings come with a build that does not name the clone."""
        self.config.write_text(text)
        return kg.build(self.other, self.graph, config=self.config, jobs=1)

    def forget_records(self):
        if self.records:
            kg.forget(self.file, self.graph)
        self.records = {}

    def build(self, graph):
        self.file.write_text("".join(json.dumps(record) + "\n" for record in self.records.values()))
        sources = [self.repo.path, self.other, *([self.file] if self.records else [])]
        return kg.build(sources, graph, config=self.config, jobs=1)


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(st.lists(actions, min_size=2, max_size=5))
@example([("edit_record", 2, TITLES[1]), ("edit_record", 2, TITLES[2]), ("forget_records",)])
@example([("backport", TITLES[0]), ("tag",), ("rename",), ("force_push", TITLES[4]), ("repeat_template",)])
@example([("commit", TITLES[5]), ("backport", TITLES[0]), ("configure", SETTINGS[1])])
@example([("backport", TITLES[0]), ("configure", SETTINGS[2])])
def test_an_updated_graph_equals_a_fresh_one(history):
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        updated = project.build(project.graph)
        for action, *arguments in history:
            updated = getattr(project, action)(*arguments) or project.build(project.graph)
        fresh = project.build(Path(scratch, "fresh"))
        assert triples(updated) == triples(fresh)
        assert updated.viz().html == fresh.viz().html
        for name in ("search", "knowledge"):
            assert derived(updated.path, name) == derived(fresh.path, name) != []
        assert_rows_are_fresh(updated)


def test_a_small_change_updates_the_store_without_reloading_it(tmp_path, write_records, monkeypatch):
    kg.build(write_records(DOUBLE_FREE, LEAK), tmp_path / "graph")
    source = write_records(DOUBLE_FREE | {"body": "Seen on ARM."})
    fresh = kg.build(source, tmp_path / "fresh")
    monkeypatch.delattr(storing, "TooMuchChangeError")
    assert triples(kg.build(source, tmp_path / "graph")) == triples(fresh)


def test_an_update_draws_only_what_a_change_affects(tmp_path, write_records, monkeypatch):
    home = {"repo": "acme/lib"}
    old = [record | home for record in (DOUBLE_FREE, LEAK, FEATURE)]
    kg.build(write_records(*old), tmp_path / "graph")
    moved = {"path": "src/tiles/cache.cc", "status": "renamed", "old_path": "src/cache.cc"}
    source = write_records(*old, home | {"number": 44, "title": "Move the cache", "files": [moved]})
    fresh = kg.build(source, tmp_path / "fresh")
    drawn, write = [], RowWriter.write
    monkeypatch.setattr(derive, "MOST_FIXES", 0)  # a small graph's own page is always drawn whole
    monkeypatch.setattr(RowWriter, "write", lambda rows, node: drawn.append(node) or write(rows, node))
    updated = kg.build(source, tmp_path / "graph")
    assert [(type(node).__name__, node.iri.rpartition("/")[2]) for node in drawn] == [
        ("Change", "42"),
        ("Change", "44"),
        ("Component", "tiles"),
        ("Component", "cache.cc"),
        ("Bug", "42"),
    ]
    assert derived(updated.path, "search") == derived(fresh.path, "search")
    assert_rows_are_fresh(updated)


def test_a_large_graph_keeps_its_page_in_step(tmp_path, write_records, monkeypatch):
    monkeypatch.setattr(derive, "MOST_FIXES", 0)
    ours, theirs = ({"repo": name} for name in ("acme/lib", "acme/app"))
    for records in ([DOUBLE_FREE | ours], [LEAK | ours], [LEAK | ours, FEATURE | theirs]):
        updated = kg.build(write_records(*records), tmp_path / "graph")
    shards = embedded((updated.path / "index.html").read_text(), "shards")
    titles = [[row[3] for row in shard["changes"]] for shard in shards]
    assert titles == [[FEATURE["title"]], [LEAK["title"]]]
    assert_rows_are_fresh(updated)


def test_a_path_that_leaves_the_graph_leaves_its_page(tmp_path, write_records, monkeypatch):
    monkeypatch.setattr(derive, "MOST_FIXES", 0)
    home = {"repo": "acme/lib"}
    private = write_records(home | FEATURE | {"files": ["src/unreleased/a.cc"]}, name="private.jsonl")
    graph = kg.build([write_records(home | LEAK), private], tmp_path / "graph")
    assert "unreleased/" in (graph.path / "index.html").read_text()
    kg.forget(private, graph.path)
    assert "unreleased/" not in (graph.path / "index.html").read_text()


def test_new_commits_are_added_to_the_stored_lines_whatever_their_ends(tmp_path):
    def records(graph):
        (path,) = (GraphFolder(graph.path).published().path / "records").iterdir()
        return path

    repo = Repo(tmp_path / "repo")
    repo.commit("Add pad (#1)", {"pad.cc": "1\n"})
    stored = records(kg.build(repo.path, tmp_path / "graph", jobs=1))
    stored.write_bytes(stored.read_bytes().replace(b"\n", b"\r\n"))
    repo.commit("Fix pad (#2)", {"pad.cc": "2\n"})
    updated, fresh = (kg.build(repo.path, tmp_path / name, jobs=1) for name in ("graph", "fresh"))
    assert records(updated).read_bytes() == records(fresh).read_bytes()


def test_a_clone_that_missed_new_settings_is_named_and_catches_up(tmp_path):
    project = Project(tmp_path)
    project.commit(TITLES[5])
    project.build(project.graph)
    away = project.repo.path.rename(tmp_path / "away")
    (problem,) = project.configure(SETTINGS[1]).problems
    assert "is gone" in problem.message
    assert "other settings" in problem.message
    away.rename(project.repo.path)
    assert triples(kg.build(graph=project.graph)) == triples(project.build(tmp_path / "fresh"))


def test_a_refused_patch_does_not_refuse_its_namesake_in_other_files(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit("Start", {"pad.cc": "use(p->size);\n", "tests/pad_test.cc": "1\n"})
    repo.commit("Fix pad", {"tests/pad_test.cc": "2\n"})
    kg.build(repo.path, tmp_path / "graph", repo="acme/lib", jobs=1)
    repo.commit("Fix pad", {"pad.cc": "if (p == nullptr) return;\nuse(p->size);\n"})
    updated = kg.build(graph=tmp_path / "graph", jobs=1)
    assert [row["cause"] for row in updated.query("causes")] == ["NullDereference"]
