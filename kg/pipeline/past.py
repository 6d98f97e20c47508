"""What the last linking left of a repository, and whether a part of it can be linked on that footing."""

from kg.link.groundwork import Groundwork
from kg.link.growth import Growth, Relinked
from kg.link.ledger import BLANK, Ledger
from kg.model.base import Frozen
from kg.pipeline.extraction import Decoded
from kg.pipeline.fingerprint import fingerprint
from kg.pipeline.link_jobs import Linked, LinkJob
from kg.store.encoding import PackedKnowledge


class KeptLedger(Frozen, frozen=True):
    """A ledger, with a hash of its records and one of all else that it rests on."""

    ledger: Ledger
    records: bytes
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
        self._whole, self._premises = whole, kept.premises
        self._growth = Growth(
            whole, kept.ledger, knowledge.unpack_components(), knowledge.change, knowledge.bug
        )

    def relink(self, job: LinkJob) -> Relinked | None:
        """None where the whole repository has to be linked."""
        is_stored = bool(job.stored)  # a new store needs the triples of all nodes
        if is_stored and self._premises == _premises(job, self._whole, self.ledger.size):
            return self._growth.relink(Decoded(job.facts), job.concepts, job.neighbours)
        return None


def keep_ledger(job: LinkJob, whole: Groundwork, part: Groundwork, past: Past | None) -> KeptLedger:
    """Once that `part` is linked. It fits no records if they cannot be linked in parts."""
    if (premises := _premises(job, whole, len(job.records))) is None:
        return KeptLedger(BLANK, b"", b"")
    ledger = (past.ledger if past else BLANK).after(whole, part, job.neighbours.targets)
    return KeptLedger(ledger, fingerprint(job.marks), premises)


def _premises(job: LinkJob, whole: Groundwork, size: int) -> bytes | None:
    """A hash of all besides the first so many records that linking them depends on.

    None where they cannot be linked in parts: without a clone's list of files, or by a correction, a mere
    mention adds a file, which later changes then see.
    """
    if job.cuts or not whole.tree.is_complete or any(each.components for each in job.settings.corrections):
        return None
    weighed = [(at, job.facts[at]) for at in job.weighed if at < size]
    branches = [history.default.name for history in whole.histories.values()]
    others = job.neighbours.names, job.neighbours.outlines
    return fingerprint((weighed, branches, others, job.settings, whole.index.namer))
