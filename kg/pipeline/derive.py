"""From stored records to everything else in a generation, one repository at a time.

First every changed repository is extracted, which shows where its links lead. Then each one that has
changed, or links to one that has, is linked and stored. The others keep their files and triples.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from kg.analysis.similar.glossary import Glossary, load_glossary
from kg.annotate.trust import Score
from kg.link.cycles import Arc, arcs_to_cut
from kg.link.neighbours import Neighbours, Targets, find_targets, join_targets
from kg.model import Problem, Progress, Settings
from kg.model.base import Frozen
from kg.ontology.taxonomy import load_schema, read_concepts
from kg.pipeline.fingerprint import fingerprint
from kg.pipeline.link_jobs import Files, Linked, LinkJob, LinkResult, pack_job, unpack_result
from kg.pipeline.linking import link_packed, link_repository
from kg.pipeline.memory import release_memory
from kg.pipeline.opinions import OpinionFinder
from kg.pipeline.preparation import Preparation
from kg.pipeline.repositories import Repositories
from kg.pipeline.repository_facts import Loaded, RepositoryFacts
from kg.pipeline.storing import GraphStore, TooMuchChangeError
from kg.pipeline.workers import Workers, in_order
from kg.store.counts import add_up
from kg.store.encoding import Pieces
from kg.store.generation import Generation
from kg.store.journal import Journals
from kg.store.manifest import Counts, Source
from kg.store.schema import describe_schema
from kg.viz.network import MOST_FIXES
from kg.viz.page import Frame, render_frame, render_page
from kg.viz.shards import Shard

_WORTH_RELEASING = 2_000  # records; a smaller repository leaves too little memory behind


class _Status(Frozen, frozen=True):
    """How far a repository has come. The next build reads it to see what still stands."""

    digest: bytes  # of all that extraction depends on
    targets: dict[str, Targets]
    scores: dict[str | None, Score]  # of the language models that answered
    stamp: bytes = b""  # a hash of all that linking depended on
    cuts: tuple[Arc, ...] = ()  # its edges that close a cycle through other repositories
    problems: tuple[Problem, ...] = ()  # with its labels, corrections and long texts
    linked: Linked | None = None


class Derivation:
    """`older` is an intact generation of the same software and ontology, whose work may be reused."""

    def __init__(
        self,
        generation: Generation,
        older: Generation | None,
        sources: Sequence[Source],
        settings: Settings,
        journals: Journals,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._generation, self._older = generation, older
        self._settings, self._workers, self._progress = settings, workers, progress
        self._schema = load_schema(settings.turtle)
        self._concepts = read_concepts(self._schema)
        self._opinions = OpinionFinder(journals, self._concepts)
        self._repositories = Repositories(generation, sources, settings)
        self._glossary = older.read_derived("glossary", Glossary) if older else load_glossary(settings.turtle)
        self._status: dict[str, _Status] = {}
        self._unwritten: tuple[str, Files] = "", ()
        self._prepared: dict[str, Preparation] = {}
        self._facts = RepositoryFacts(generation, self._opinions, workers, progress)

    def run(self) -> tuple[Counts, list[Problem]]:
        self._generation.write_derived("settings", self._settings)
        self._generation.write_derived("concepts", self._concepts)
        self._generation.write_derived("glossary", self._glossary)
        self._extract_changed()
        if not (self._opinions.checksum or self._settings.corrections):  # those need the extractor again
            self._workers.close()
        try:
            self._link_and_store(self._older)
        except TooMuchChangeError:
            self._link_and_store(None)
        for key, status in self._status.items():
            self._generation.write_derived("status", status, key)
        linked = self._linked()
        backends = {iri for each in linked for iri in each.backends}
        problems = [*self._opinions.problems, *self._repositories.problems]
        problems += (problem for status in self._status.values() for problem in status.problems)
        problems += (problem for each in linked for problem in each.problems)
        counts = add_up([Counts(components=len(backends)), *(each.counts for each in linked)])
        return counts, list(dict.fromkeys(problems))

    def _extract_changed(self) -> None:
        changed = {}
        for key, repository in self._repositories.by_key.items():
            digest = fingerprint((repository.digest(), self._repositories.names, self._opinions.checksum))
            if self._older and (status := self._older.find_derived("status", _Status, key)):
                self._generation.adopt_derived(key, self._older)
                self._status[key] = status
            if key not in self._status or self._status[key].digest != digest:
                changed[key] = digest
        repositories = (self._repositories.by_key[key] for key in changed)
        for key, records, facts in self._facts.extract(repositories, self._prepare_linking):
            linking = ((records[at], facts[at]) for at in facts.with_links())
            targets = find_targets(linking, self._repositories.names)
            linked = self._status[key].linked if key in self._status else None
            self._status[key] = _Status(
                changed[key], targets, self._opinions.score(records, facts), linked=linked
            )
            del records, facts, linking  # before the next repository is loaded
        self._status = dict(sorted(self._status.items()))
        self._opinions.judge(status.scores for status in self._status.values())

    def _prepare_linking(self, key: str, loaded: Loaded) -> None:
        """Do the part that needs no facts, unless a cluster will link."""
        if not self._workers.cluster:
            self._prepared[key] = self._preparation(key, loaded)
            self._prepared[key].work_ahead()

    def _preparation(self, key: str, loaded: Loaded) -> Preparation:
        repository, status = self._repositories.by_key[key], self._status.get(key)
        linked = status.linked if status else None
        return Preparation(self._generation, repository, loaded, self._repositories.names, linked)

    def _link_and_store(self, older: Generation | None) -> None:
        """Into a copy of the `older` store, or else a new one."""
        schema = describe_schema(self._schema, self._concepts)
        if not older:
            self._status = {key: replace(status, stamp=b"") for key, status in self._status.items()}
        with closing(GraphStore(self._generation, older, schema)) as store:
            store.drop_repositories(but=self._status)
            self._link_outdated(store)
            self._find_cuts()
            self._link_outdated(store)  # those whose cuts changed, which is seldom any
            store.finish(each.shared for each in self._linked())
            self._progress("Drawing the page", 0, None)
            self._write_files()  # while the store loads and merges its files
            self._draw_page()

    def _draw_page(self) -> None:
        pieces: Pieces
        if sum(each.counts.bugs for each in self._linked()) <= MOST_FIXES:  # it may open as one network
            knowledge = self._generation.read_knowledge()
            pieces = [render_page(knowledge, user_turtle=self._settings.turtle).encode()]
        else:
            shards = (self._generation.read_derived("page", Shard, key) for key in self._status)
            pieces = self._frame().around(shards)
        self._generation.write_page(pieces)

    def _frame(self) -> Frame:
        names = tuple(each.name for each in self._linked())
        frame = self._older and self._older.find_derived("frame", Frame)
        if not frame or frame.project_names != names:
            frame = render_frame(names, self._concepts, self._settings.turtle)
        self._generation.write_derived("frame", frame)
        return frame

    def _link_outdated(self, store: GraphStore) -> None:
        targets = join_targets(status.targets for status in self._status.values())
        stamps = {key: self._stamp(key, targets) for key in self._status}
        keys = [key for key, stamp in stamps.items() if self._status[key].stamp != stamp]
        keys.sort(key=lambda key: not self._facts.is_loaded(key))
        cluster = self._workers.cluster
        started = (self._start(key, targets, store) for key in keys)
        results = in_order(started, ahead=cluster.size if cluster else 0)
        for done, key in enumerate(keys):
            self._progress("Linking", done, len(keys) if len(keys) > 1 else None)
            self._write_files()
            if done and self._repositories.by_key[keys[done - 1]].size > _WORTH_RELEASING:
                release_memory()
            linked = self._keep(key, next(results), store)
            self._status[key] = replace(self._status[key], stamp=stamps[key], linked=linked)

    def _stamp(self, key: str, targets: dict[str, Targets]) -> bytes:
        status = self._status[key]
        others = [(targets[to], to in self._status and self._status[to].digest) for to in status.targets]
        return fingerprint((status.digest, status.cuts, others, self._opinions.distrusted))

    def _start(self, key: str, targets: dict[str, Targets], store: GraphStore) -> Callable[[], LinkResult]:
        repository, status = self._repositories.by_key[key], self._status[key]
        read = {
            to: self._repositories.by_key[to] for to in status.targets if to != key and to in self._status
        }
        outlines = {to: other.outline() for to, other in read.items()}
        own_targets = {to: targets[to] for to in status.targets}
        loaded, facts, problems = self._facts.take(repository)
        prepared = self._prepared.pop(key, None) or self._preparation(key, loaded)
        self._status[key] = replace(status, problems=tuple(problems))
        job = LinkJob(
            loaded.records,
            loaded.marks,
            facts,
            prepared.histories,
            self._concepts,
            repository.settings,
            Neighbours(self._repositories.names, own_targets, outlines),
            status.cuts,
            store.digests(key),
            self._glossary,
            prepared.indexed,
            prepared.drawn,
        )
        if not self._workers.cluster:
            return partial(link_repository, job, prepared.groundwork, prepared.past)
        wait = self._workers.cluster.start(link_packed, pack_job(job))
        return lambda: unpack_result(wait())

    def _keep(self, key: str, result: LinkResult, store: GraphStore) -> Linked:
        if len(self._status) == 1:  # several are counted instead
            self._progress("Storing triples", 0, None)
        self._generation.write_encoded("knowledge", result.knowledge, key)
        store.replace(key, result.digests, result.triples)
        self._unwritten = key, result.files
        return result.linked

    def _write_files(self) -> None:
        """Those of the repository that was linked last."""
        (key, files), self._unwritten = self._unwritten, ("", ())
        for name, pieces in files:
            self._generation.write_encoded(name, pieces, key)

    def _find_cuts(self) -> None:
        """Each repository has broken its own cycles, so any that is left passes through several."""
        cuts = defaultdict(list)
        for arc in arcs_to_cut([arc for each in self._linked() for arc in each.arcs]):
            cuts[arc.project].append(arc)
        self._status = {key: replace(status, cuts=tuple(cuts[key])) for key, status in self._status.items()}

    def _linked(self) -> list[Linked]:
        return [status.linked for status in self._status.values() if status.linked]
