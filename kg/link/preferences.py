"""The user's component aliases and ignored paths."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache

from msgspec.structs import replace

from kg.model import ComponentKind, Facts, Mention, Settings
from kg.model.facts import PATH_KINDS
from kg.ontology.components import fold, load_backends

_IDENTIFIER = re.compile(r"\w+(?:(?:::|\.)\w+)*")
_CODE_LIKE = re.compile(r"_|::|\.|[a-z][A-Z]|[A-Z]{2}[a-z]")
_FILE_NAME = re.compile(r"\.[a-z]{1,4}$")


class Preferences:
    def __init__(self, settings: Settings) -> None:
        self._turtle = settings.turtle
        self._names = {fold(name): name for _, name in settings.aliases}
        self._names |= {fold(spelling): name for spelling, name in settings.aliases}
        self._paths = {
            old.strip("/"): new.strip("/")
            for old, new in settings.aliases
            if "/" in old + new or _FILE_NAME.search(old)
        }
        self._ignored = glob_pattern(settings.ignore) if settings.ignore else None

    def ignores(self, path: str) -> bool:
        return self._ignored is not None and self._ignored.match(path) is not None

    def path(self, path: str) -> str:
        """The path under the alias of itself or of its innermost directory that has one."""
        prefix = path if self._paths else ""
        while prefix:
            if prefix in self._paths:
                return self._paths[prefix] + path[len(prefix) :]
            prefix = prefix.rpartition("/")[0]
        return path

    def apply(self, mentions: tuple[Mention, ...]) -> tuple[Mention, ...]:
        """The mentions under their aliases, without those that are or come from an ignored path."""
        if not self._names and not self._ignored:
            return mentions
        kept: dict[tuple[str, str, str | None], Mention] = {}
        for mention in mentions:
            if mention.basis == "curated":  # as `named` made it
                kept[mention.kind, mention.name, None] = mention
            elif not self._is_ignored(mention):
                renamed = self._renamed(mention)
                home = mention.evidence.path if mention.evidence and mention.kind == "symbol" else None
                kept.setdefault((renamed.kind, renamed.name, home), renamed)
        return tuple(kept.values())

    def apply_to_facts(self, facts: Facts) -> Facts:
        """The same for a record's components and for those of its story."""
        story = facts.story
        behaviours = (
            replace(told, actor=self._renamed(told.actor), target=told.target and self._renamed(told.target))
            for told in story.behaviours
        )
        story = replace(
            story,
            fault_in=next(iter(self.apply((story.fault_in,))), None) if story.fault_in else None,
            behaviours=tuple(behaviours),
            adds_calls=self.apply(story.adds_calls),
            removes_calls=self.apply(story.removes_calls),
            modelled_on=self.apply(story.modelled_on),
        )
        return replace(facts, components=self.apply(facts.components), story=story)

    def named(self, name: str) -> Mention:
        """The component that a correction names."""
        name = self._names.get(fold(name), name)
        kind = self._kind_of(name)
        name = load_backends(self._turtle)[fold(name)] if kind == "backend" else name.strip("/")
        return Mention(name, kind, "curated", "correction")

    def _is_ignored(self, mention: Mention) -> bool:
        if mention.kind == "directory":
            return self.ignores(mention.name + "/")
        path = mention.name if mention.kind == "file" else mention.evidence and mention.evidence.path
        return bool(path and self.ignores(path))

    def _renamed(self, mention: Mention) -> Mention:
        if mention.kind in PATH_KINDS:
            return replace(mention, name=self.path(mention.name))
        name = self._names.get(fold(mention.name))
        if name is None:
            return mention
        if backend := load_backends(self._turtle).get(fold(name)):
            return replace(mention, name=backend, kind="backend")
        return replace(mention, name=name.lower() if mention.kind == "backend" else name)

    def _kind_of(self, name: str) -> ComponentKind:
        if name.endswith("/"):
            return "directory"
        if _FILE_NAME.search(name):
            return "file"
        if "/" in name:
            return "directory"
        if fold(name) in load_backends(self._turtle):
            return "backend"
        return "symbol" if _IDENTIFIER.fullmatch(name) and _CODE_LIKE.search(name) else "area"


@lru_cache(maxsize=4)
def preferences_of(settings: Settings) -> Preferences:
    return Preferences(settings)


def glob_pattern(globs: Iterable[str]) -> re.Pattern[str]:
    """Matches the paths that any of the globs covers."""
    return re.compile("|".join(translate(variant) for glob in globs for variant in _variants(glob)))


def _variants(glob: str) -> list[str]:
    """As in .gitignore, a name matches at any depth, and a directory with all that it holds."""
    body = glob.removeprefix("./").strip("/")
    anywhere = body.startswith("**/") or ("/" not in body and not glob.startswith(("/", "./")))
    body = body.removeprefix("**/")
    bodies = dict.fromkeys([body, body.replace("/**/", "/")])
    return [
        f"{above}{body}{below}"
        for body in bodies
        for above in ("", "*/")[: 1 + anywhere]
        for below in ("", "/*")
    ]
