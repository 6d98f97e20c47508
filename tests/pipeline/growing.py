"""Link a history again and again as it grows, with no folder and no extraction."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kg.analysis.similar.glossary import load_glossary
from kg.analysis.similar.index import IndexedBug
from kg.link.groundwork import Groundwork
from kg.link.neighbours import Neighbours, find_targets
from kg.model import Branch, History, Settings
from kg.ontology.taxonomy import load_schema, read_concepts
from kg.pipeline.fingerprint import fingerprint
from kg.pipeline.link_jobs import Linked, LinkJob
from kg.pipeline.linking import link_repository
from kg.pipeline.past import KeptLedger, Past
from kg.store.encoding import PackedKnowledge
from kg.viz.shards import Drawing
from tests.pipeline.changes import assert_drawn_right

CONCEPTS = read_concepts(load_schema())
NO_SETTINGS = Settings()


class Kept(NamedTuple):
    linked: Linked
    digests: dict
    files: dict

    def read(self, name, kind):
        return msgspec.msgpack.decode(self.files[name], type=kind)


def link(records, facts, live_paths, earlier=None, settings=NO_SETTINGS):
    history = History(records[0].project, "", Branch("main", ""), live_paths=tuple(live_paths))
    job = LinkJob(
        records,
        list(map(fingerprint, records)),
        list(map(msgspec.msgpack.encode, facts)),
        [history],
        CONCEPTS,
        settings,
        Neighbours({}, find_targets(zip(records, facts, strict=True), {}), {}),
        (),
        earlier.digests if earlier else {},
        load_glossary(()),
        earlier.read("search", dict[str, IndexedBug]) if earlier else {},
        earlier and earlier.read("page", Drawing),
    )
    whole = Groundwork(records, [history], settings, {})
    past = earlier and Past(
        whole, earlier.read("ledger", KeptLedger), earlier.read("knowledge", PackedKnowledge), earlier.linked
    )
    result = link_repository(job, whole, past)
    files = {name: b"".join(pieces) for name, pieces in (("knowledge", result.knowledge), *result.files)}
    return Kept(result.linked, result.digests, files)


def assert_same(updated, fresh):
    """Equal digests give equal triples."""
    knowledge = fresh.read("knowledge", PackedKnowledge).unpack()
    assert updated.read("knowledge", PackedKnowledge).unpack() == knowledge
    assert (updated.linked, updated.digests) == (fresh.linked, fresh.digests)
    for name in ("knowledge", "search"):
        assert updated.files[name] == fresh.files[name]
    assert_drawn_right(updated.files["page"], replace(knowledge, concepts=CONCEPTS), fresh.digests)
