"""What linking a repository leaves for the next time, so that only what new records can affect is redone."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from zlib import crc32

from kg.link.groundwork import Groundwork
from kg.link.index import Notes
from kg.link.neighbours import Targets
from kg.link.node import Node
from kg.link.ties import line_tie, opening_of, sought_lines, sought_openings, ties_of
from kg.model.base import Frozen

_LOW = (1 << 32) - 1


def hashed(keys: Iterable[str]) -> set[int]:
    """Two keys that share a hash only make more changes be linked again."""
    return set(map(crc32, map(str.encode, keys)))


class Pairs(Frozen, frozen=True):
    """Pairs of 32-bit numbers, sorted and packed, so that a long table loads at once."""

    packed: bytes = b""

    def paired_with(self, firsts: Iterable[int]) -> Iterator[int]:
        pairs = memoryview(self.packed).cast("Q")
        for first in firsts:
            start = bisect_left(pairs, first << 32)
            yield from map(_LOW.__and__, pairs[start : bisect_left(pairs, first + 1 << 32, start)])

    def adding(self, new: Iterable[tuple[int, int]]) -> "Pairs":
        added = sorted({first << 32 | second for first, second in new})
        if not self.packed:
            return Pairs(array("Q", added).tobytes())
        pairs, merged, start = memoryview(self.packed).cast("Q"), array("Q"), 0
        for pair in added:
            at = bisect_left(pairs, pair, start)
            merged.frombytes(pairs[start:at].tobytes())
            merged.append(pair)
            start = at + (at < len(pairs) and pairs[at] == pair)
        return Pairs(merged.tobytes() + pairs[start:].tobytes())


class Ledger(Frozen, frozen=True):
    """Changes are known by their positions, and ties and topics by their hashes."""

    touches: list[int]  # for each change, a hash of its files
    first_changes: dict[str, list[int]]  # of each file
    targets: dict[str, Targets]
    notes: Notes
    ties: Pairs  # a change and a tie of it
    holders: Pairs  # the other way round
    sought: list[str]  # the lines and openings of which it knows all holders
    askers: Pairs  # a topic, and a change that depends on it

    def tied_to(self, positions: Collection[int]) -> set[int]:
        """These changes, and all that a chain of ties joins to them."""
        found, waiting, followed = set(positions), set(positions), set[int]()
        while waiting:
            ties = set(self.ties.paired_with(waiting)) - followed
            followed |= ties
            waiting = set(self.holders.paired_with(ties)) - found
            found |= waiting
        return found


BLANK = Ledger([], {}, {}, Notes(), Pairs(), Pairs(), [], Pairs())


def enter(
    earlier: Ledger,
    whole: Groundwork,
    linked: Sequence[Node],
    notes: Notes,
    targets: dict[str, Targets],
) -> Ledger:
    """The ledger once these changes are linked. What it held of them stays, which errs on the safe side."""
    openings = {opening for node in linked for opening in sought_openings(node)}
    lines = (line_tie(line) for node in linked for line in sought_lines(node))
    ties = []
    for node in linked:
        own = [*ties_of(node), *sought_openings(node), *map(line_tie, node.compared_lines)]
        if openings and (opening := opening_of(node)) in openings:
            own.append(opening)
        ties += [(node.position, tie) for tie in hashed(own)]
    return Ledger(
        whole.touches,
        whole.first_changes,
        targets,
        notes,
        earlier.ties.adding(ties),
        earlier.holders.adding((tie, at) for at, tie in ties),
        sorted(openings.union(lines, earlier.sought)),
        earlier.askers.adding((topic, node.position) for node in linked for topic in hashed(node.topics)),
    )
