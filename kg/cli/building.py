"""Commands that write a graph folder."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli import options
from kg.cli.options import DEFAULT_GRAPH, GraphOption
from kg.cli.output import showing_progress
from kg.errors import GraphError


def demo(graph: GraphOption = DEFAULT_GRAPH) -> None:
    """Build the bundled sample of invented pull requests."""
    _refuse_to_mix(graph)
    with showing_progress() as progress:
        built = kg.build(kg.SAMPLE, graph, progress=progress)
    _report(built, "hotspots", "query memory-bugs", 'similar "segfault on a null pointer in gather"', "serve")


def build(
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="Clones, files, folders or URLs.")
    ] = None,
    graph: GraphOption = DEFAULT_GRAPH,
    sources_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file that names further sources, one a line.")
    ] = None,
    repo: options.RepoOption = None,
    since: options.SinceOption = None,
    limit: options.LimitOption = None,
    encoding: options.EncodingOption = None,
    date_order: options.DateOrderOption = None,
    column: options.ColumnOption = None,
    config: options.ConfigOption = None,
    jobs: options.JobsOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.")
    ] = None,
) -> None:
    """Create a graph, add to it, or refresh its sources."""
    if sources_from:
        from kg.pipeline.source_list import read_source_list

        sources = [*(sources or ()), *read_source_list(sources_from)]
    with showing_progress() as progress:
        built = kg.build(
            sources or (),
            graph,
            repo=repo,
            since=since,
            limit=limit,
            encoding=encoding,
            date_order=date_order,
            columns=options.columns(column),
            config=config,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    _report(built, "hotspots", "query", "serve")


def forget(
    source: Annotated[str, typer.Argument(help="A source, as it was given to `kg build`.")],
    graph: GraphOption = DEFAULT_GRAPH,
) -> None:
    """Remove what one source brought."""
    with showing_progress() as progress:
        remaining = kg.forget(source, graph, progress=progress)
    print(remaining)


def _refuse_to_mix(graph: Path) -> None:
    from kg.store.folder import GraphFolder

    published = GraphFolder(graph).published()
    if published and any(source.kind != "sample" for source in published.read_manifest().sources):
        raise GraphError(f"{graph} holds your own graph; keep the invented sample apart: kg demo -g kg-demo")


def _report(built: "kg.KnowledgeGraph", *commands: str) -> None:
    where = "" if built.path == DEFAULT_GRAPH else f" -g {shlex.quote(str(built.path))}"
    print(built)
    print(f"{'Open':<7} {(built.path / 'index.html').absolute()}")
    for index, command in enumerate(commands):
        print(f"{'' if index else 'Try':<7} kg {command}{where}")
    if any(problem.skipped for problem in built.problems):
        sys.exit(1)
