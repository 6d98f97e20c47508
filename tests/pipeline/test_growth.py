"""A repository that has only grown is linked in part, and comes out as if it had been linked whole."""

import pytest

import kg
from kg.link import growth
from kg.model import Evidence, Fact, Facts, FileChange, Landing, Link, Mention, Settings, Target
from kg.pipeline import linking
from tests.link.graphs import pull
from tests.pipeline.changes import assert_rows_are_fresh, derived, triples
from tests.pipeline.growing import assert_same, link
from tests.pipeline.random_histories import BULK, RandomHistory
from tests.repos import Repo

SETTINGS = [
    Settings(),
    Settings(ignore=("tests/*", "scan.cc"), aliases=(("lib", "src"),), layers=(("kernels", ("src/ops",)),)),
]
GUARD = FileChange("pad.cc", patch="@@ -1 +1 @@\n+if (rows == 0) return;")
LEAKY, MENDED = "void Pool::Grow() {\n  take();\n}\n", "void Pool::Grow() {\n  take();\n  free(p);\n}\n"


@pytest.mark.parametrize("seed", range(16))
def test_a_history_that_grows_is_linked_as_in_one_go(seed):
    history, settings, kept = RandomHistory(seed), SETTINGS[seed % 2], None
    for step in range(30):
        history.grow(history.pick([1, 1, 2, 4]) if step else 10)
        if history.chance(0.3):
            history.revise()
        given = history.records, history.facts, history.live
        kept = link(*given, kept, settings)
        assert_same(kept, link(*given, None, settings))
    assert_same(link(*given, kept, settings), kept)  # as when only another repository has changed


def fix(*mentions, links=()):
    return Facts(Fact("Fix", "stated", 0.9, "test"), components=mentions, links=links)


def named(name, kind):
    return Mention(name, kind, "stated", "test")


def changed(name, path):
    return Mention(name, "symbol", "patch", "test", Evidence("patch", "", path=path))


def cut_short(relation, title):
    return (Link(relation, Target(title=f"{title}…"), "stated", "test"),)


def live_paths(records):
    last = {file.path: file.status for record in records for file in record.files}
    return ["README.md", *(path for path, status in last.items() if status != "deleted")]


# Each is a list of changes with their facts, of which the last is new and alters an earlier one.
RARE = {
    "a singular takes its plural in": [
        (pull(1, "One"), fix(named("Tiles", "area"))),
        (pull(2, "Two"), fix(named("Tile", "area"))),
    ],
    "an ignored file makes a name ambiguous": [
        (pull(1, "One", files=["src/pad.cc"]), fix()),
        (pull(2, "Two"), fix(named("pad.cc", "file"))),
        (pull(3, "Three", files=[FileChange("tests/pad.cc", "added")]), fix()),
    ],
    "a title opens like one that was quoted before": [
        (pull(1, "Mend the pad of wide rows"), fix()),
        (pull(2, "Two"), fix(links=cut_short("mentions", "Mend the pad of narrow"))),
        (pull(3, "Three"), fix(links=cut_short("reverts", "Mend the pad of wide"))),
    ],
    "a release takes lines that none had before": [
        (pull(1, "One", files=[GUARD], landing=Landing()), fix()),
        *((pull(number, f"Step {number}", files=["pad.cc"]), fix()) for number in range(2, 8)),
        (pull(8, "Eight", files=[GUARD], landing=Landing(on_default=False)), fix()),
    ],
    "a file goes whose function only a sweeping fix changed": [
        (pull(1, "One", files=["a.cc", *BULK]), fix(changed("Grow", "a.cc"))),
        (pull(2, "Two", files=["b.cc"]), fix(named("Grow", "symbol"))),
        (pull(3, "Three", files=[FileChange("a.cc", "deleted")]), fix()),
    ],
    "the header of a class's home moves": [
        (pull(1, "One", files=["a.cc", "b.cc"]), fix(changed("Pad", "a.cc"), changed("Pad", "b.cc"))),
        (pull(2, "Two", files=["c.h"]), fix(changed("Grow", "c.h"))),
        (pull(3, "Three", files=["c.cc"]), fix(changed("Pad::Run", "c.cc"))),
        (pull(4, "Four", files=[FileChange("d.h", "renamed", "c.h")]), fix()),
    ],
}


@pytest.mark.parametrize("case", RARE)
def test_a_rare_effect_on_an_earlier_change_is_not_missed(case):
    records, facts = map(list, zip(*RARE[case], strict=True))
    earlier = link(records[:-1], facts[:-1], live_paths(records[:-1]), None, SETTINGS[1])
    given = records, facts, live_paths(records)
    assert_same(link(*given, earlier, SETTINGS[1]), link(*given, None, SETTINGS[1]))


def test_a_line_stays_known_while_no_release_looks_for_it():
    def landed(number, patch_id, *, on_default=True):
        return pull(
            number, f"Step {number}", files=[GUARD], landing=Landing(on_default=on_default, patch_id=patch_id)
        )

    records = [pull(number, f"Step {number}", files=["pad.cc"]) for number in range(1, 7)]
    records += [
        landed(7, "a", on_default=False),
        landed(8, "a"),
        landed(9, "b"),
        landed(10, "c", on_default=False),
    ]
    kept = None
    for size in range(7, 11):
        kept = link(records[:size], [fix()] * size, ["pad.cc"], kept)
    assert_same(kept, link(records, [fix()] * 10, ["pad.cc"]))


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

        fresh = kg.build(repo.path, tmp_path / f"fresh-{repo.head}", jobs=1, **options)
        with monkeypatch.context() as watching:
            for module in (growth, linking):
                watching.setattr(module, "link_changes", watched)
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


def test_a_number_that_another_repository_closes_becomes_an_issue(repo, tmp_path, write_records):
    repo.commit("Tune the pool, see #70 (#10)", {"src/pad.cc": "10\n"})
    kg.build(repo.path, tmp_path / "graph", jobs=1)
    other = write_records(
        {"repo": "acme/app", "number": 1, "title": "Pad less", "body": "Closes acme/lib#70"}
    )
    updated, fresh = (kg.build([repo.path, other], tmp_path / name, jobs=1) for name in ("graph", "fresh"))
    assert triples(updated) == triples(fresh)


def test_a_line_that_turns_out_to_be_a_template_brings_in_the_changes_that_lose_facts(repo, update):
    def add(number):
        body = "Checklist: this fixes a null pointer dereference."
        repo.commit(
            f"Adjust {'abcdefghijklmnop'[number]} (#{number})\n\n{body}", {"src/pad.cc": f"{number}\n"}
        )

    for number in range(10, 14):
        add(number)
    assert update() == {10, 11, 12, 13}
    add(14)
    assert update() == {10, 11, 12, 13, 14}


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
