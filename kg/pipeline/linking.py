"""Link one repository, here or on a cluster's worker: a part of it if it has only grown, and else all."""

from kg.link.assembly import link_changes
from kg.link.groundwork import Groundwork
from kg.link.growth import Relinked
from kg.model import Knowledge
from kg.pipeline.extraction import Decoded
from kg.pipeline.link_jobs import LinkJob, LinkResult, pack_result, unpack_job
from kg.pipeline.link_results import ResultMaker
from kg.pipeline.past import Past


def link_repository(job: LinkJob, whole: Groundwork | None = None, past: Past | None = None) -> LinkResult:
    whole = whole or Groundwork(job.records, job.histories, job.settings, job.neighbours.names)
    if past and (relinked := past.relink(job)):
        return ResultMaker(job, whole, relinked, past).result()
    knowledge, problems = link_changes(whole, Decoded(job.facts), job.concepts, job.neighbours)
    nothing = Knowledge({}, {}, {}, {}, {})
    return ResultMaker(
        job, whole, Relinked(whole, knowledge, problems, nothing, sorted(knowledge.components))
    ).result()


def link_packed(job: bytes) -> bytes:
    """What a cluster's worker runs."""
    return pack_result(link_repository(unpack_job(job)))
