"""A repository that has only grown is linked in part, and comes out as if it had been linked whole."""

import pytest

import kg
from kg.link import growth
from kg.model import Settings
from kg.pipeline import linking
from tests.pipeline.changes import assert_rows_are_fresh, derived, triples
from tests.pipeline.growing import assert_same, link
from tests.pipeline.random_histories import RandomHistory
from tests.repos import Repo

SETTINGS = [
    Settings(),
    Settings(ignore=("tests/*", "scan.cc"), aliases=(("lib", "src"),), layers=(("kernels", ("src/ops",)),)),
]
LEAKY, MENDED = "void Pool::Grow() {\n  take();\n}\n", "void Pool::Grow() {\n  take();\n  free(p);\n}\n"


@pytest.mark.parametrize("seed", range(12))
def test_a_history_that_grows_is_linked_as_in_one_go(seed):
    history, settings, kept = RandomHistory(seed), SETTINGS[seed % 2], None
    for step in range(30):
        history.grow(history.pick([1, 1, 2, 5]) if step else 3)
        given = history.records, history.facts, history.live
        kept = link(*given, kept, settings)
        assert_same(kept, link(*given, None, settings))
    assert_same(link(*given, kept, settings), kept)  # as when only another repository has changed


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "lib", remote="https://github.com/acme/lib")
    repo.commit("Add the pool (#1)", {"src/pool.cc": LEAKY, "src/pad.cc": "1\n"})
    repo.commit("Fix a memory leak in the pool (#2)", {"src/pool.cc": MENDED})
    for number in range(3, 10):
        repo.commit(f"Tune step {number} of padding (#{number})", {"src/pad.cc": f"{number}\n"})
    return repo


@pytest.fixture
def update(repo, tmp_path, monkeypatch):
    """Gives the numbers of the changes that an update links, having checked it against a first build."""
    graph = kg.build(repo.path, tmp_path / "graph", jobs=1).path

    def update(**options):
        linked, link_changes = set(), growth.link_changes

        def watched(groundwork, *arguments):
            linked.update(node.record.number for node in groundwork.nodes)
            return link_changes(groundwork, *arguments)

        fresh = kg.build(repo.path, tmp_path / "fresh", jobs=1, **options)
        for module in (growth, linking):
            monkeypatch.setattr(module, "link_changes", watched)
        updated = kg.build(graph=graph, jobs=1, **options)
        assert (triples(updated), str(updated)) == (triples(fresh), str(fresh))
        assert derived(graph, "search") == derived(fresh.path, "search")
        assert_rows_are_fresh(updated)
        return linked

    return update


def test_a_new_change_that_concerns_no_other_is_linked_alone(repo, update):
    repo.commit("Fix a crash in padding (#10)", {"src/pad.cc": "10\n"})
    assert update() == {10}


def test_a_revert_brings_in_what_it_undoes(repo, update):
    repo.commit('Revert "Tune step 9 of padding (#9)" (#10)', {"src/pad.cc": "8\n"})
    assert update() == {9, 10}


def test_a_move_brings_in_the_changes_to_the_file(repo, update):
    repo.move("src/pool.cc", "src/memory/pool.cc")
    repo.commit("Move the pool (#10)")
    assert update() == {1, 2, 10}


def test_a_second_function_of_one_name_brings_in_the_fixes_of_the_first(repo, update):
    repo.commit("Add a pool for the GPU (#10)", {"gpu/heap.cc": LEAKY + "// on the device\n"})
    repo.commit("Fix a memory leak on the GPU (#11)", {"gpu/heap.cc": MENDED.replace("(p)", "(q)")})
    assert update() == {2, 10, 11}


def test_a_new_tag_changes_earlier_records_and_so_links_all(repo, update):
    repo.commit("Prepare a release (#10)", {"src/pad.cc": "10\n"})
    repo.tag("v1.0")
    assert update() == set(range(1, 11))


@pytest.mark.parametrize("settings", ['ignore = ["pool.cc"]', '[corrections.2]\ncauses = ["Deadlock"]'])
def test_new_settings_link_all(repo, update, tmp_path, settings):
    repo.commit("Fix a crash in padding (#10)", {"src/pad.cc": "10\n"})
    (tmp_path / "kg.toml").write_text(settings)
    assert update(config=tmp_path / "kg.toml") == set(range(1, 11))


def test_a_change_that_affects_most_others_links_all(repo, update, monkeypatch):
    monkeypatch.setattr(growth, "FEW_CHANGES", 0)
    repo.move("src/pad.cc", "src/ops/pad.cc")
    repo.commit("Move the padding (#10)")
    assert update() == set(range(1, 11))
