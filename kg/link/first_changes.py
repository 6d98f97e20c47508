"""The changes that tell what a file is for. Users call a feature by the name under which it was added."""

from collections import defaultdict
from collections.abc import Sequence

from kg.link.node import Node

_FIRST = 6  # they stay the same as the history grows
_FOCUSED = 12  # files; a larger change says little about any one


def first_changes(changes: Sequence[Node]) -> dict[str, list[int]]:
    """The positions of each file's first changes."""
    found: dict[str, list[int]] = defaultdict(list)
    focused = (at for at, change in enumerate(changes) if len(change.touches) <= _FOCUSED)
    for at in sorted(focused, key=lambda at: changes[at].record.merged_at or "~"):
        for file in changes[at].touches:
            if len(positions := found[file]) < _FIRST:
                positions.append(at)
    return dict(found)
