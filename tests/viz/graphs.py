"""Small graphs whose facts are given outright, so that these tests do not depend on the extractor."""

import json
import re
from datetime import date, timedelta
from functools import cache
from itertools import count

from msgspec.structs import replace

from kg.link import link, merge_records
from kg.model import (
    Behaviour,
    Evidence,
    Fact,
    Facts,
    FileChange,
    Link,
    Mention,
    PullRequest,
    Quote,
    Settings,
    Story,
    Target,
)
from kg.ontology.taxonomy import load_schema, read_concepts


@cache
def concepts():
    return read_concepts(load_schema())


def pull(number, title, *paths, facts=(), fix="stated", links=(), backend=None, symbol=None, **fields):
    """A record and its facts. A fact is (id, quote from the title), or a guess if it has no quote."""
    fields = {"repo": "acme/lib", "state": "merged", "merged_at": "2024-01-15T00:00:00Z"} | fields
    record = PullRequest(title, number=number, files=tuple(map(FileChange, paths)), **fields)

    def fact(name, quote=None):
        if quote is None:
            return Fact(name, "inferred", 0.8, "test")
        prefix, _, suffix = title.partition(quote)
        return Fact(name, "stated", 0.9, "test", Evidence("title", quote, len(prefix), 0, prefix, suffix))

    found = [fact(*given) for given in facts]
    named = {"backend": backend, "symbol": symbol}
    return record, Facts(
        Fact("Fix" if fix else "NotFix", fix or "stated", 0.9, "test"),
        causes=tuple(f for f in found if concepts()[f.id].kind == "cause"),
        symptoms=tuple(f for f in found if concepts()[f.id].kind == "symptom"),
        components=tuple(Mention(name, kind, "stated", "test") for kind, name in named.items() if name),
        links=tuple(Link(relation, Target(number=other), "stated", "test") for relation, other in links),
    )


def knowledge_of(*pulls):
    facts = {(record.repo, record.number, record.title): found for record, found in pulls}
    records = merge_records(record for record, _ in pulls)
    in_order = [facts[record.repo, record.number, record.title] for record in records]
    return link(records, in_order, histories=(), concepts=concepts(), settings=Settings())[0]


def on(day):
    return {"merged_at": f"{day}T00:00:00Z"}


ARENA, POOL, CONV = "src/memory/arena.cc", "src/memory/pool.cc", "src/cuda/conv.cu"
LEAK, RACE = ("MemoryLeak", "leak"), ("RaceCondition", "race")

HOSTILE = [
    "</script><script>alert(1)</script> leak",
    '<img src="missing.png" onerror="alert(2)"> leak',
    '<a href="javascript:alert(3)">href</a> {{ 7 * 7 }} <!-- leak',
]


@cache
def library():
    """Seven fixes count: four in src/memory, and one each in src/cuda, src/ops and python/io."""
    return knowledge_of(
        pull(1, "Add a buffer pool", POOL, fix=None, **on("2023-01-10")),
        pull(2, "Fix a leak in the arena", ARENA, facts=[LEAK], symbol="Arena::Grow", **on("2023-02-10")),
        pull(
            3,
            "修复内存泄漏导致的崩溃",
            POOL,
            facts=[("MemoryLeak", "内存泄漏"), ("Crash", "崩溃")],
            **on("2023-05-10"),
        ),
        pull(
            4, "Fix a race in the pool", POOL, facts=[RACE], links=[("introducedBy", 1)], **on("2023-08-10")
        ),
        pull(5, "Back out the lock", POOL, fix=None, links=[("reverts", 4)], **on("2023-08-12")),
        pull(6, "Lock the pool again", POOL, links=[("relands", 4)], **on("2023-08-20")),
        pull(7, "Fix a double free", ARENA, "tests/arena_test.cc", facts=[("DoubleFree", "double free")]),
        pull(8, "Fix an overflow in conv", CONV, facts=[("IntegerOverflow", "overflow")], backend="cuda"),
        pull(9, "Fix pad", "src/ops/pad.cc", facts=[("ShapeMismatch",)], **on("2024-03-10")),
        pull(10, "Fix loading", "python/io/load.py", **on("2024-04-10")),
        pull(11, "Handle odd widths", CONV, fix="inferred", **on("2024-05-10")),
        pull(12, "Fix another leak", ARENA, facts=[LEAK], state="open", merged_at=None),
    )


@cache
def told():
    """One fix with a whole story, and a cause that a model read."""
    body = "Plugin calls terminate, which frees it twice when rebuilt. Leave that to the engine, as CPU does."
    record, facts = pull(1, "Fix a crash", "src/plugin.cc", symbol="Plugin", body=body)

    def words(text):
        return Evidence("body", text, body.index(text))

    def symbol(name):
        return Mention(name, "symbol", "stated", "test", words(name))

    story = Story(
        explanation=Quote(words("Plugin calls terminate"), "test"),
        repair=Quote(words("Leave that to the engine"), "test", "curated", "<b>Ann</b>"),
        fault_in=symbol("Plugin"),
        behaviours=(
            Behaviour(symbol("Plugin"), "did", "call", symbol("terminate"), "test", words(body[:22])),
        ),
        repair_kinds=(Fact("call-removed", "patch", 0.9, "test"),),
        modelled_on=(Mention("cpu", "backend", "stated", "test", words("CPU")),),
    )
    causes = (
        Fact("DoubleFree", "model", 0.9, "test", words("frees it twice"), by="reader-1"),
        Fact("MemoryLeak", "model", 0.5, "test", by="reader-1", unsure=True),
    )
    triggers = (Quote(words("when rebuilt"), "test"),)
    return knowledge_of((record, replace(facts, story=story, causes=causes, triggers=triggers)))


@cache
def crowd():
    """Too many fixes to open as a network: 40 in src/io, 24 in src/io/zip and 6 in src/net, a day apart."""
    paths = ["src/io/a.cc"] * 30 + ["src/io/b.cc"] * 10 + ["src/io/zip/c.cc"] * 24 + ["src/net/d.cc"] * 6
    days = (date(2024, 1, 1) + timedelta(n) for n in count())
    return knowledge_of(
        *(pull(n, f"Fix leak {n}", path, facts=[LEAK], **on(next(days))) for n, path in enumerate(paths, 1))
    )


def embedded(html, name):
    return json.loads(
        re.search(rf'<script type="application/json" id="{name}">(.*?)</script>', html, re.S)[1]
    )
