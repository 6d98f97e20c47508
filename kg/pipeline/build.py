"""One build: bring a graph folder up to date with its sources and settings."""

import errno
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from kg.errors import GraphError, UsageError
from kg.model import Problem, Progress, no_progress
from kg.pipeline import reading
from kg.pipeline.cluster import Cluster
from kg.pipeline.fingerprint import software_fingerprint
from kg.pipeline.locations import Move, location_of, path_of
from kg.pipeline.memory import collecting_garbage_seldom, release_memory, switching_threads_often
from kg.pipeline.rebased_patches import add_rebased_patches
from kg.pipeline.refresh import Refresher
from kg.pipeline.settings import ChosenSettings, choose_settings
from kg.pipeline.source_set import SourceSet
from kg.pipeline.workers import Workers
from kg.store.folder import GraphFolder
from kg.store.generation import Generation
from kg.store.journal import Journals
from kg.store.manifest import Manifest, Source

_MANY_RECORDS = 20_000  # fewer take too little memory to be worth collecting


@dataclass(frozen=True)
class Request:
    sources: Sequence[Source] = ()
    refresh: bool = False  # read the known sources again
    forget: str | None = None
    repair: Path | None = None  # a generation whose derived files are not to be trusted
    wait: bool = False  # for a running build, instead of being refused
    config: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress = field(default=no_progress)


@dataclass(frozen=True)
class Report:
    """What the user should know of one build."""

    problems: list[Problem]
    removed: dict[str, int]  # by source, the stored records that it no longer has


def run_build(path: Path, request: Request) -> Report:
    """Publish a new generation unless nothing changed."""
    folder = GraphFolder(path)
    if not request.sources and folder.published() is None:
        if request.refresh:
            raise UsageError(f"{path} has no sources to refresh; name a clone, a file or a URL")
        folder.open()  # says that there is no graph
    with (
        _explaining_write_errors(path),
        folder.writing(wait=request.wait or request.repair is not None),
        collecting_garbage_seldom(),
        switching_threads_often(),
        ExitStack() as cleanup,
    ):
        return _Build(folder, request, cleanup).run()


class _Build:
    def __init__(self, folder: GraphFolder, request: Request, cleanup: ExitStack) -> None:
        self.folder = folder
        self.request = request
        self.cleanup = cleanup
        self.older = folder.published()
        self.before = self.older.read_manifest() if self.older else Manifest()
        is_ours = self.before.software == software_fingerprint()
        # Its derived files may be kept, if they are intact.
        self.keepable = self.older if is_ours and self.older and self.older.path != request.repair else None
        self.problems: list[Problem] = []
        self.removed: dict[str, int] = {}
        # A repair may run on a copy, so it leaves every path as it was.
        self.move = Move(None if request.repair else self.before.folder, folder.path)
        self.sources = SourceSet(folder, self.older, self.before.sources, self.move)
        cleanup.callback(self.sources.close)
        self.reads = bool(request.sources or request.refresh)
        config = self.move.follow(path_of(self.before.config)) if self.before.config else None
        self.settings = ChosenSettings(self.before.settings, config)
        if self.reads:
            self.settings = choose_settings(request.config, folder.path, self.settings, self.problems)

    def run(self) -> Report:
        if self.older and self.folder.is_astray():
            self.problems.append(Problem(f"bugkg.json named no readable graph, so {self.older.path} stands"))
        if self.request.forget is not None:
            self.sources.forget(self.request.forget)
        with ThreadPoolExecutor(1) as checker:  # it reads every derived byte, but needs no GIL for that
            checking = checker.submit(self._is_intact)
            if self.reads:
                self._read_sources()
        intact = self.older if checking.result() else None
        if self.keepable and not intact:
            self.problems.append(Problem("the graph's store was missing or damaged, and was rebuilt"))
        manifest = replace(
            self.before,
            sources=self.sources.all(),
            settings=self.settings.given,
            config=location_of(self.settings.path) if self.settings.path else None,
            folder=self.before.folder if self.request.repair else location_of(self.move.now),
            software=software_fingerprint(),
            journals=Journals(self.folder.path).checksum(),
        )
        is_whole = not any(problem.skipped for problem in self.before.problems)
        if intact and is_whole and manifest == self.before and not self.sources.mends_damage():
            self.folder.restore(intact)
        else:
            manifest = self._publish(manifest, intact)
        if self.request.forget is not None:
            shutil.rmtree(self.folder.downloads(self.request.forget), ignore_errors=True)
        if self.sources.get(reading.SAMPLE_LOCATION) and len(manifest.sources) > 1:
            advice = f"`kg forget {reading.SAMPLE_LOCATION}` removes it"
            self.problems.append(Problem(f"the graph also holds the invented sample; {advice}"))
        return Report([*self.problems, *manifest.problems], self.removed)

    @cached_property
    def cluster(self) -> Cluster | None:
        address = self.request.scheduler
        return self.cleanup.enter_context(closing(Cluster(address))) if address else None

    @cached_property
    def workers(self) -> Workers:
        workers = Workers(self.settings.usable.turtle, self.request.jobs, self.cluster)
        return self.cleanup.enter_context(closing(workers))

    def _is_intact(self) -> bool:
        return self.keepable is not None and self.keepable.is_intact(self.before, thorough=True)

    def _read_sources(self) -> None:
        refresher = Refresher(
            self.sources,
            self.folder,
            self.settings,
            lambda: self.workers,
            self.cluster,
            self.request.progress,
        )
        self.problems += refresher.refresh() if self.request.refresh else refresher.add(self.request.sources)
        self.removed = refresher.removed
        add_rebased_patches(self.sources, self.settings, self.request.progress)
        if self.sources.written and sum(source.records for source in self.sources.all()) > _MANY_RECORDS:
            release_memory()

    def _publish(self, manifest: Manifest, intact: Generation | None) -> Manifest:
        # A build with nothing new should not wait for these modules.
        from kg.pipeline.derive import Derivation

        generation, settings = self.sources.generation, self.settings.usable
        whole, left_out = self.sources.carry_over()
        reusable = intact if self.before.settings.turtle == manifest.settings.turtle else None
        journals, progress = Journals(self.folder.path), self.request.progress
        counts, problems = Derivation(
            generation, reusable, whole, settings, journals, self.workers, progress
        ).run()
        manifest = replace(manifest, counts=counts, problems=(*left_out, *self.settings.left_out, *problems))
        generation.seal(manifest, reusable)
        self.folder.publish(generation)
        return manifest


@contextmanager
def _explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error)
        cause = "the disk is full" if is_full else str(error)
        raise GraphError(f"cannot build {path}: {cause}; the graph is as it was") from error
