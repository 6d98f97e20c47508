"""Which settings a build uses. Those of a file must be valid; those that a graph stored need not be."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec.structs import replace

from kg.errors import ConfigError
from kg.model import Concept, Problem, Settings
from kg.pipeline.config import find_config, read_config
from kg.pipeline.tasks import load_extractor
from kg.text.files import real_path


class ChosenSettings:
    """`given` is what the graph stores, and `usable` the part of it that this release can apply."""

    def __init__(self, given: Settings, path: Path | None, *, is_checked: bool = False) -> None:
        self.given = given
        self.path = path
        self.left_out: list[Problem] = []  # known once `usable` is
        self._is_checked = is_checked

    @cached_property
    def usable(self) -> Settings:
        """Found late, since a build with nothing new should not wait for the extractor."""
        if self._is_checked:
            return self.given
        settings = replace(self.given, turtle=self._usable_turtle())
        kept = []
        for correction in settings.corrections:
            try:
                _check_corrections(replace(settings, corrections=(correction,)))
                kept.append(correction)
            except ConfigError as error:
                self.left_out.append(Problem(f"a stored correction no longer applies: {error}"))
        return replace(settings, corrections=tuple(kept))

    def _usable_turtle(self) -> tuple[str, ...]:
        for turtle in _fewer_and_fewer(self.given.turtle):
            try:
                load_extractor(turtle)
                return turtle
            except ConfigError as error:
                if not self.left_out:
                    self.left_out.append(Problem(f"a stored ontology file no longer applies: {error}"))
        return ()


def choose_settings(
    named: Path | None, graph: Path, stored: ChosenSettings, problems: list[Problem]
) -> ChosenSettings:
    path = find_config(named, graph, stored.path)
    if path and (named or path.exists()):
        return ChosenSettings(read_settings(path), path, is_checked=True)
    if path is None or path.parent == real_path(graph):  # removed from the graph's own folder, so on purpose
        return ChosenSettings(Settings(), None)
    problems.append(Problem(f"{path} is gone, so its last settings stand; --config names another"))
    return stored


def read_settings(path: Path) -> Settings:
    """Read a `kg.toml`, and find its mistakes before any long work begins."""
    settings = read_config(path)
    _check_corrections(settings)
    return settings


def _check_corrections(settings: Settings) -> None:
    from kg.link.corrections import check_corrections

    check_corrections(settings, _concepts(settings.turtle))


@lru_cache(maxsize=1)
def _concepts(turtle: tuple[str, ...]) -> dict[str, Concept]:
    from kg.ontology.taxonomy import load_schema, read_concepts

    return read_concepts(load_schema(turtle))


def _fewer_and_fewer(files: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """All the files, and then all but one of them: they may depend on each other."""
    if files:
        yield files
    if len(files) > 1:
        yield from (files[:at] + files[at + 1 :] for at in reversed(range(len(files))))
