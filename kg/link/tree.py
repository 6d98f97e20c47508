"""One project's files and directories, as components."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain

from kg.code.paths import path_role
from kg.link.naming import component_iri
from kg.link.node import Node
from kg.link.preferences import Preferences
from kg.link.renames import File, follow_renames
from kg.model import Component

SWEEPING = 100  # files, the generated and vendored ones aside


class Tree:
    """Adds to `components`, and tells each node which files it touches."""

    def __init__(
        self,
        project: str,
        nodes: Sequence[Node],
        live: Collection[str] | None,
        preferences: Preferences,
        components: dict[str, Component],
    ) -> None:
        self._project = project
        self._preferences = preferences
        self._components = components
        self._directories: dict[str, str] = {}
        self.is_complete = live is not None
        changed, self._by_path = follow_renames(nodes, live)
        self._iris = self._add_files(dict.fromkeys(chain.from_iterable(changed)), live or ())
        for node, files in zip(nodes, changed, strict=True):
            node.touches = tuple(dict.fromkeys(filter(None, map(self._iris.get, files))))
            if len(node.touches) > SWEEPING:
                roles = [components[iri].role for iri in node.touches]
                node.sweeping = len(roles) - roles.count("generated") - roles.count("vendored") > SWEEPING

    def changed(self, path: str, node: Node) -> str | None:
        """The file among its own that a change knew under this path."""
        for iri in node.touches[:SWEEPING]:
            file = self._components[iri]
            if path == file.label or path in file.former_labels:
                return iri
        return None

    def file(self, name: str) -> str | None:
        """The file with this path, now or earlier, or the only one whose path ends so."""
        if file := self._by_path.get(name):
            return self._iris.get(file)
        paths = self._paths_by_name.get(name.rpartition("/")[2], ())
        found = {self._iris.get(self._by_path[path]) for path in paths if path.endswith("/" + name)}
        return found.pop() if len(found) == 1 else None

    def find_directory(self, path: str) -> str | None:
        return self._directories.get(path)

    def add_file(self, path: str, former: tuple[str, ...] = (), *, deleted: bool = False) -> str:
        iri = component_iri(self._project, "file", path)
        parent = self.add_directory(path.rpartition("/")[0])
        self._components.setdefault(
            iri, Component(iri, "file", path, self._project, parent, former, deleted, path_role(path))
        )
        return iri

    def add_directory(self, path: str, *, deleted: bool = False) -> str | None:
        if not path or path in self._directories:
            return self._directories.get(path)
        parent = None
        for end in [at for at, character in enumerate(path + "/") if character == "/" and at]:
            if (above := path[:end]) not in self._directories:
                iri = self._directories[above] = component_iri(self._project, "directory", above)
                role = path_role(above + "/")
                self._components[iri] = Component(
                    iri, "directory", above, self._project, parent, (), deleted, role
                )
            parent = self._directories[above]
        return parent

    def _add_files(self, files: Collection[File], live: Collection[str]) -> dict[File, str]:
        """Files that end at one path, such as one deleted and later added again, are one component."""
        at_path: dict[str, list[File]] = defaultdict(list)
        for file in files:
            if not self._preferences.ignores(file.path):
                at_path[self._preferences.path(file.path)].append(file)
        gone = {path for path, same in at_path.items() if all(file.deleted for file in same)}
        occupied = _directories_of([*live, *(path for path in at_path if path not in gone)])
        for directory in sorted(_directories_of(at_path)):
            self.add_directory(directory, deleted=directory not in occupied)
        iris: dict[File, str] = {}
        for path, same in at_path.items():
            former = dict.fromkeys(old for file in same for old in (*file.former, file.path) if old != path)
            iris |= dict.fromkeys(same, self.add_file(path, tuple(former), deleted=path in gone))
        return iris

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._by_path:
            paths[path.rpartition("/")[2]].append(path)
        return paths


def _directories_of(paths: Collection[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found
