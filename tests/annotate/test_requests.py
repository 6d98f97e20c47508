import jsonschema
import pytest
from msgspec.structs import replace

import kg
from kg.annotate.requests import MAX_DIFF, record_key, record_text
from kg.errors import UsageError
from kg.model import Comment, FileChange, Issue, Landing, PullRequest
from tests.annotate.models import answer, causes, exported, reply
from tests.repos import Repo

RECORD = PullRequest("Fix pad", "It broke.", files=(FileChange("pad.cc", patch="@@ -1 +1 @@\n-a\n+b"),))
COMMIT = replace(RECORD, origin="git", sha="9f2c" * 10, number=41, landing=Landing())


def test_an_export_is_a_batch_file_with_unclassified_fixes_first(graph):
    tasks = exported(graph, model="big")
    assert list(tasks) == ["Fix Reader", "Fix Planner", "Fix Packer", "Fix double free in PadPlugin"]
    assert list(exported(graph, limit=2)) == ["Fix Reader", "Fix Planner"]
    lines = tasks.values()
    assert {(*line, line["method"], line["url"], line["body"]["model"]) for line in lines} == {
        ("custom_id", "method", "url", "body", "POST", "/v1/chat/completions", "big")
    }
    (fixed,) = {line["body"]["messages"][0]["content"] for line in lines}
    assert "  - DoubleFree: The same memory" in fixed
    body = tasks["Fix Packer"]["body"]
    assert "+  rows = Take(last);" in body["messages"][1]["content"]
    schema = body["response_format"]["json_schema"]["schema"]
    jsonschema.validate(reply(explanation="It used", repair=None, trigger=None, sure_of_verdict=True), schema)
    with pytest.raises(jsonschema.ValidationError, match="Crash"):
        jsonschema.validate(
            reply("Crash", explanation=None, repair=None, trigger=None, sure_of_verdict=True), schema
        )


def test_a_dry_run_counts_and_writes_nothing(graph, run, tmp_path):
    status, out, _ = run("annotate", "--export", "tasks.jsonl", "--dry-run", "--limit", 3)
    assert (status, out[:19]) == (0, "3 requests of about")
    assert not (tmp_path / "tasks.jsonl").exists()
    assert 6_000 < graph.annotate(dry_run=True, limit=3).tokens < 12_000


def test_options_add_and_remove_fields(graph, run, tmp_path):
    run("annotate", 1, "--export", "t", "--option", "temperature=0", "--option", "response_format=null")
    line = (tmp_path / "t").read_text()
    assert '"temperature":0' in line
    assert "response_format" not in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing is sent unless"),
        ({"endpoint": "http://127.0.0.1/v1"}, "needs --model"),
        ({"endpoint": "localhost", "model": "m"}, "must be a URL"),
        ({"export": "a", "answers": "b"}, "exclude each other"),
        ({"answers": "a", "limit": 3}, "takes no"),
        ({"dry_run": True, "limit": 0}, "at least 1"),
    ],
)
def test_wrong_usage_is_named(small_graph, arguments, message):
    with pytest.raises(UsageError, match=message):
        small_graph.annotate(**arguments)


def test_a_request_is_capped_and_a_long_patch_leaves_room_for_the_others():
    long = FileChange("big.cc", patch="@@ -1 +1 @@\n" + "+line\n" * 50_000)
    comments = (Comment("chatter " * 5_000), Comment("The lock is taken too late.", "review"))
    issues = (Issue("acme/lib", 7, "Pad hangs"),)
    text = record_text(
        replace(RECORD, body="word " * 50_000, files=(long, *RECORD.files), comments=comments, issues=issues)
    )
    assert MAX_DIFF < len(text) < 17_000
    assert all(part in text for part in ("-a\n+b", "The lock is taken too late.", "Pad hangs", "[cut]"))


def test_keys_are_those_that_answers_were_stored_under():
    assert (record_key(RECORD), record_key(COMMIT)) == ("cf09f839bef2ddb50940", "30411e81989dae148b69")


def test_a_key_follows_the_text_and_not_how_much_of_a_commit_was_read():
    assert record_key(replace(RECORD, body="It  broke.\n", state="merged")) == record_key(RECORD)
    assert record_key(replace(COMMIT, files=())) == record_key(COMMIT)
    changed = ({"body": "It hung."}, {"comments": (Comment("Why?"),)}, {"files": (FileChange("pad.cc"),)})
    assert len({record_key(replace(RECORD, **fields)) for fields in (*changed, {})}) == 4


def test_a_diff_that_the_build_left_unread_is_fetched_and_its_quote_outlives_the_clone(tmp_path):
    repo = Repo(tmp_path / "lib")
    repo.commit("Add the planner (#1)", {"plan.cc": "int Plan() {\n  return Take(first);\n}\n"})
    repo.commit("Planner: use the other end (#2)", {"plan.cc": "int Plan() {\n  return Take(last);\n}\n"})
    (tmp_path / "ours.ttl").write_text(
        '<https://example.org/#WrongEnd> skos:broader bug:LogicError ; skos:definition "Ends swap."@en .'
    )
    (tmp_path / "kg.toml").write_text('ontology = ["ours.ttl"]')
    graph = kg.build(repo.path, tmp_path / "graph", config=tmp_path / "kg.toml", jobs=1)
    assert not any(file.patch for each in graph._records() for file in each.files)
    (task,) = exported(graph, 2).values()
    fixed, own = (message["content"] for message in task["body"]["messages"])
    assert "  - WrongEnd: Ends swap." in fixed
    assert "+  return Take(last);" in own

    answer(graph, 2, reply("WrongEnd", "Take(first)"))
    repo.path.rename(tmp_path / "gone")
    next(graph.path.glob("generations/*/derived/concepts.msgpack")).unlink()
    assert causes(kg.load(graph.path), 2) == ["WrongEnd"]
    assert "no longer at" in graph.annotate(1, dry_run=True).problems[0].message
