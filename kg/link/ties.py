"""What can make one change matter to the lineage of another.

Every rule that relates two changes needs them to have a number, a hash, a revision, a title, a patch or a
line in common. So changes that no chain of such ties joins can be linked apart. A new rule that goes by
anything else needs a tie here.
"""

from collections.abc import Collection, Iterator

from kg.link import titles
from kg.link.backports import listed_titles
from kg.link.changed_lines import Line, every_line
from kg.link.hashes import SHORT_HASH
from kg.link.index import revisions_of
from kg.link.node import Node

_OPENING_WORDS = 3  # a title that was cut short has more, of which the last may be cut


def ties_of(node: Node) -> Iterator[str]:
    """Those that count whoever else has them."""
    record, targets = node.record, [link.target for link in node.facts.links]
    numbers = [record.number, record.claimed, *(target.number for target in targets)]
    hashes = [record.sha, *(target.sha for target in targets)]
    if record.landing:
        hashes += record.landing.patch_id, *record.landing.inner
    yield from (number_tie(number) for number in numbers if number is not None)
    yield from (sha[:SHORT_HASH].lower() for sha in hashes if sha)
    yield from revisions_of(record)
    yield titles.loose(record.title) or record.title
    for target in targets:
        yield from filter(None, (target.revision, target.title and titles.loose(target.title)))
    if node.on_release:
        yield from (title for title, _ in listed_titles(record))


def number_tie(number: int) -> str:
    """In whichever repository, since one may turn out to be another's former name."""
    return f"#{number}"


def sought_by(node: Node) -> list[str]:
    """Lines and the openings of titles are ties only once a change that was linked has looked for them."""
    return [*map(line_tie, sought_lines(node)), *sought_openings(node)]


def sought_lines(node: Node) -> Collection[Line]:
    return node.compared_lines if node.on_release else ()


def sought_openings(node: Node) -> Iterator[str]:
    """Of the titles that it quotes cut short."""
    for link in node.facts.links:
        start = link.target.title and titles.before_ellipsis(link.target.title)
        if start and titles.is_distinctive(start):
            yield _opening(start)


def offered_by(node: Node) -> list[str]:
    """All that another change could look for in this one."""
    return [opening_of(node), *map(line_tie, every_line(node))]


def opening_of(node: Node) -> str:
    return _opening(titles.loose(node.record.title))


def is_opening(tie: str) -> bool:
    return tie.endswith("…")


def line_tie(line: Line) -> str:
    return "".join(line)


def _opening(loose_title: str) -> str:
    return " ".join(loose_title.split(" ", _OPENING_WORDS)[:_OPENING_WORDS]) + "…"
