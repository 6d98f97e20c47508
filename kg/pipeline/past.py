"""What the last linking left of a repository, and whether a part of it can be linked on that footing."""

from itertools import compress, count
from operator import ne

from xxhash import xxh3_64_intdigest

from kg.link.groundwork import Groundwork
from kg.link.growth import Growth, Relinked
from kg.link.ledger import BLANK, Ledger
from kg.model.base import Frozen
from kg.pipeline.extraction import Decoded
from kg.pipeline.fingerprint import fingerprint
from kg.pipeline.link_jobs import Linked, LinkJob
from kg.store.encoding import PackedKnowledge


class KeptLedger(Frozen, frozen=True):
    """A ledger, with hashes of what it rests on."""

    ledger: Ledger
    records: bytes
    facts: list[int]  # of each record
    premises: bytes

    def fits(self, marks: list[bytes]) -> bool:
        """Whether the records that it knew still come first, unchanged."""
        return fingerprint(marks[: self.ledger.size]) == self.records


class Past:
    """Of a repository whose ledger `fits`."""

    def __init__(
        self, whole: Groundwork, kept: KeptLedger, knowledge: PackedKnowledge, linked: Linked
    ) -> None:
        self.ledger, self.knowledge, self.linked = kept.ledger, knowledge, linked
        self._whole, self._kept = whole, kept
        self._growth = Growth(
            whole, kept.ledger, knowledge.unpack_components(), knowledge.change, knowledge.bug
        )

    def relink(self, job: LinkJob) -> Relinked | None:
        """None where the whole repository has to be linked."""
        is_stored = bool(job.stored)  # a new store needs the triples of all nodes
        if not is_stored or self._kept.premises != _premises(job, self._whole):
            return None
        revised = compress(count(), map(ne, self._kept.facts, _hashes(job.facts)))
        return self._growth.relink(Decoded(job.facts), set(revised), job.concepts, job.neighbours)


def keep_ledger(job: LinkJob, whole: Groundwork, part: Groundwork, past: Past | None) -> KeptLedger:
    """Once that `part` is linked. It fits no records if they cannot be linked in parts."""
    if (premises := _premises(job, whole)) is None:
        return KeptLedger(BLANK, b"", [], b"")
    ledger = (past.ledger if past else BLANK).after(whole, part, job.neighbours.targets)
    return KeptLedger(ledger, fingerprint(job.marks), _hashes(job.facts), premises)


def _hashes(facts: list[bytes]) -> list[int]:
    return list(map(xxh3_64_intdigest, facts))


def _premises(job: LinkJob, whole: Groundwork) -> bytes | None:
    """A hash of all that linking depends on besides the records and their facts.

    None where they cannot be linked in parts: without a clone's list of files, or by a correction, a mere
    mention adds a file, which later changes then see.
    """
    if job.cuts or not whole.tree.is_complete or any(each.components for each in job.settings.corrections):
        return None
    branches = [history.default.name for history in whole.histories.values()]
    others = job.neighbours.names, job.neighbours.outlines
    return fingerprint((branches, others, job.settings, whole.index.namer))
