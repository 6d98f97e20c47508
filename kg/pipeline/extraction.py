"""Extract facts in batches, skipping the records that have not changed."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from kg.annotate.opinions import Opinions, own_opinion, strongest
from kg.extract.boilerplate import strip_templates
from kg.model import Facts, Progress, PullRequest
from kg.pipeline.fingerprint import fingerprint
from kg.pipeline.memory import release_memory
from kg.pipeline.tasks import Input
from kg.pipeline.workers import Workers

FactCache = dict[bytes, bytes]
"""Encoded facts, by a hash of all that the extractor saw: their record and the opinions on it."""

BATCH_SIZE = 200
_HUGE_TEXT = 1_000_000  # characters


class Extraction:
    """The facts of some records, once `run_extractions` has found those that were not `known`."""

    def __init__(self, inputs: Sequence[Input], known: FactCache) -> None:
        self.inputs = inputs
        self.keys = list(map(fingerprint, inputs))
        self.cache = {key: known[key] for key in self.keys if key in known}  # to pass next time

    @classmethod
    def of(cls, records: Sequence[PullRequest], known: FactCache) -> "Extraction":
        return cls([(_as_extracted(record), ()) for record in strip_templates(records)], known)

    def marks(self, records: Sequence[PullRequest]) -> list[bytes]:
        """A hash of each of the records that it is `of`, as they were before it blanked anything."""
        return [
            key if seen is record else fingerprint((record, ()))
            for record, (seen, _), key in zip(records, self.inputs, self.keys, strict=True)
        ]

    def facts(self) -> list[bytes]:
        return list(map(self.cache.__getitem__, self.keys))


class Decoded(Sequence[Facts]):
    """Encoded facts that are decoded as they are asked for. An update asks for few."""

    def __init__(self, encoded: Sequence[bytes]) -> None:
        self._encoded = encoded
        self._decode = msgspec.msgpack.Decoder(Facts).decode

    def __len__(self) -> int:
        return len(self._encoded)

    def __getitem__(self, at: Any) -> Any:
        return self._decode(self._encoded[at])

    def with_links(self) -> list[int]:
        """The positions of those that may have any. An empty field is not encoded."""
        return [at for at, facts in enumerate(self._encoded) if b"\xa5links" in facts]


class HeadStart:
    """Has the workers extract a clone's records while git still reads the patches of others.

    Facts are found by a hash of their record, so one that changes before `run_extractions` asks for it, as
    by a merge with another source, is merely extracted again.
    """

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._stripped: dict[str, str] = {}  # the descriptions that have template lines
        self._batch: dict[bytes, Input] = {}

    def expect(self, records: Sequence[PullRequest]) -> None:
        self._workers.expect(len(records) // BATCH_SIZE)
        pairs = zip(records, strip_templates(records), strict=True)
        self._stripped = {record.body: stripped.body for record, stripped in pairs if stripped is not record}

    def take(self, record: PullRequest) -> None:
        each = _as_extracted(replace(record, body=self._stripped.get(record.body, record.body))), ()
        self._batch[fingerprint(each)] = each
        if len(self._batch) == BATCH_SIZE:
            self._workers.start_early(self._batch)
            self._batch = {}


def run_extractions(
    extractions: Sequence[Extraction],
    workers: Workers,
    progress: Progress,
    meanwhile: Callable[[], None] | None = None,
) -> None:
    """Fill the caches, with batches that may span several of them. `meanwhile` is work for the wait."""
    pending = {
        key: each
        for extraction in extractions
        for key, each in zip(extraction.keys, extraction.inputs, strict=True)
        if key not in extraction.cache
    }
    if not pending:
        return
    found: FactCache = {}
    progress("Extracting facts", 0, len(pending))
    batches = workers.extract(pending, BATCH_SIZE)
    if meanwhile:
        meanwhile()
    for batch in batches:
        found |= batch
        progress("Extracting facts", len(found), len(pending))
    for extraction in extractions:
        extraction.cache.update((key, found[key]) for key in extraction.keys if key in found)
    if any(len(record.body) > _HUGE_TEXT for record, _ in pending.values()):
        release_memory()  # storing such a text needs several copies of it too


def extract_facts(
    records: Sequence[PullRequest], opinions: Opinions, workers: Workers, progress: Progress
) -> list[Facts]:
    """The facts of each record under the opinions on it, with no cache."""
    extraction = Extraction.of(records, {})
    run_extractions([extraction], workers, progress)
    facts = extraction.facts()
    weigh_opinions(facts, extraction, opinions, {}, workers, progress)
    return list(Decoded(facts))


def weigh_opinions(
    facts: list[bytes],
    first: Extraction,
    opinions: Opinions,
    known: FactCache,
    workers: Workers,
    progress: Progress,
) -> FactCache:
    """Read each record that has opinions again with them, and put the outcome in its place in `facts`."""
    again = Extraction([(first.inputs[at][0], strongest(given)) for at, given in opinions.items()], known)
    run_extractions([again], workers, progress)
    own = Decoded(facts)
    for (at, given), found in zip(opinions.items(), Decoded(again.facts()), strict=True):
        facts[at] = msgspec.msgpack.encode(replace(found, opinions=(own_opinion(own[at]), *given)))
    return again.cache


def _as_extracted(record: PullRequest) -> PullRequest:
    """Without what changes as branches and tags move, so that a new release re-extracts nothing."""
    if not (record.landing and (record.landing.branches or record.landing.first_tag)):
        return record
    return replace(record, landing=replace(record.landing, branches=(), first_tag=None))
