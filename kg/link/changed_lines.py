"""The lines that a change adds and removes, in a form that survives a cherry-pick."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from kg.code.diffs import changed_lines_of, squeezed
from kg.link.node import Node
from kg.model import Evidence, FileChange

Line = tuple[str, str]  # the file's name, as its folder may differ by branch; the signed line, unspaced
Lines = set[Line]

_SHORTEST = 8  # `+}else{` is in every patch
_LONGEST_QUOTE = 200
_SUBSTANTIAL = (16, 8)  # characters of a line worth quoting: by choice, and at least


def changed_lines(node: Node) -> Lines:
    """Lines that only moved or were indented anew cancel out."""
    lines: Lines = set()
    for file in node.record.files:
        if file.patch:
            name, texts = _name(file), _unspaced(file)
            lines.update(
                (name, text)
                for text in texts
                if len(text) >= _SHORTEST and "-+"[text[0] == "-"] + text[1:] not in texts
            )
    return lines


def every_line(node: Node) -> list[Line]:
    """Also the short ones and those that only moved."""
    return [(_name(file), text) for file in node.record.files if file.patch for text in _unspaced(file)]


def holding(lines: Iterable[Line], nodes: Iterable[Node]) -> Iterator[tuple[Node, list[Line]]]:
    """Each change that has any of these lines, and which. Only files of the same name are opened."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for name, text in lines:
        wanted[name].add(text)
    for node in nodes:
        named = ((name, file) for file in node.record.files if file.patch and (name := _name(file)) in wanted)
        if own := [
            (name, text) for name, file in named for text in wanted[name].intersection(_unspaced(file))
        ]:
            yield node, own


def quote_line(node: Node, among: Lines) -> Evidence | None:
    """The longest of these lines, an added one if there is any, as it stands in the change's patch."""
    name, text = max(among, key=lambda line: (line[1][0] == "+", len(line[1]), line), default=("", ""))
    for at in node.files_named(name):
        file = node.record.files[at]
        if text in (lines := _unspaced(file)):
            return _quote(file, at, lines[text])
    return None


def quote_patch(node: Node) -> Evidence | None:
    """The first line of substance that a change adds, or else the first that it removes."""
    for length, sign in product(_SUBSTANTIAL, "+-"):
        for at, file in enumerate(node.record.files):
            for line in changed_lines_of(file.patch or ""):
                if line[0] == sign and len(line[1:].lstrip(" \t")) >= length:
                    return _quote(file, at, line)
    return None


def _quote(file: FileChange, index: int, line: str) -> Evidence:
    start = f"\n{file.patch}\n".find(f"\n{line}\n")
    return Evidence("patch", line.rstrip()[:_LONGEST_QUOTE], start, index, path=file.path)


def _name(file: FileChange) -> str:
    return file.path.rpartition("/")[2]


def _unspaced(file: FileChange) -> dict[str, str]:
    """Its changed lines by their squeezed form; of several, the first."""
    return {squeezed(line): line for line in reversed(changed_lines_of(file.patch or ""))}
