"""A page that is joined from each repository's shard shows what a whole one does."""

from playwright.sync_api import expect

import kg
from kg.pipeline import derive
from tests.browser import browser, page  # noqa: F401
from tests.pipeline.changes import DOUBLE_FREE, FEATURE, LEAK
from tests.pipeline.test_repositories import APP, CORE
from tests.viz.graphs import embedded


def test_links_and_backends_cross_the_shards(page, tmp_path, write_records, monkeypatch):  # noqa: F811
    monkeypatch.setattr(derive, "MOST_FIXES", 0)
    graph = kg.build(write_records(*CORE, *APP), tmp_path / "graph")
    graph.viz().save(tmp_path / "whole.html")

    def panel(path, fragment):
        page.goto("about:blank")
        page.goto(path.as_uri() + fragment)
        expect(page.locator("#panel")).to_contain_text("Fix a crash in the loader")
        return page.locator("#panel").inner_text()

    for fragment in ("#pr=Acme/Core:1", "#pr=acme/app:3"):
        assert panel(graph.path / "index.html", fragment) == panel(tmp_path / "whole.html", fragment)
    page.goto((graph.path / "index.html").as_uri() + "#backend=cuda&list=1")
    expect(page.locator("#fixes .ref")).to_have_text(["app#3", "Core#2"])


def test_an_updated_page_shows_what_a_new_one_does(page, tmp_path, write_records, monkeypatch):  # noqa: F811
    monkeypatch.setattr(derive, "MOST_FIXES", 0)
    records = [record | {"repo": "acme/lib"} for record in (DOUBLE_FREE, LEAK, FEATURE)]
    kg.build(write_records(*records[1:]), tmp_path / "updated")
    paths = [
        kg.build(write_records(*records), tmp_path / name).path / "index.html" for name in ("updated", "new")
    ]
    assert [bool(embedded(path.read_text(), "shards")[0]["numbers"]) for path in paths] == [True, False]

    def shown(path, record):
        page.goto("about:blank")
        page.goto(f"{path.as_uri()}#pr={record['number']}")
        expect(page.locator("#panel")).to_contain_text(record["title"])
        return page.locator("body").inner_text()

    for record in records:
        assert shown(paths[0], record) == shown(paths[1], record)
