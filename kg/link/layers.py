"""The layers that a user names by path, such as "frontend" and "runtime", as components."""

from functools import cache

from msgspec.structs import replace

from kg.link.catalog import Catalog
from kg.link.preferences import glob_pattern
from kg.model import Bug, Component, Evidence, Mention, Settings


class Layers:
    def __init__(self, settings: Settings, components: dict[str, Component]) -> None:
        self._components = components
        globs = [(glob, name) for name, paths in settings.layers for glob in paths]
        # The longest wins, so that `src/runtime` can be cut out of `src`.
        globs.sort(key=lambda each: -len(each[0].strip("./*")))
        self._patterns = [(glob_pattern([glob]), name) for glob, name in globs]
        self._layer_of = cache(self._find_layer)

    def add_to(self, bug: Bug, catalog: Catalog) -> Bug:
        """The bug, which affects the layers of its files too."""
        found: dict[str, tuple[str, str, Mention]] = {}
        for file in (self._components[iri] for iri in bug.affects if self._patterns):
            if file.kind == "file" and (name := self._layer_of(file.iri)):
                iri = catalog.layer(name)
                why = Mention(name, "layer", "patch", "layer-of-file", Evidence("path", file.label))
                found.setdefault(iri, (iri, bug.fixes[0], why))
        if not found:
            return bug
        return replace(bug, affects=(*bug.affects, *found), mentions=(*bug.mentions, *found.values()))

    def _find_layer(self, iri: str) -> str | None:
        """By the file's latest path, and else by an earlier one."""
        file = self._components[iri]
        paths = (file.label, *reversed(file.former_labels))
        return next((name for path in paths for pattern, name in self._patterns if pattern.match(path)), None)
