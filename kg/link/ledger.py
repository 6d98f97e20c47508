"""What linking a repository leaves for the next time, so that only what new records can affect is redone."""

from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from zlib import crc32

from kg.link.groundwork import Groundwork
from kg.link.index import Notes
from kg.link.neighbours import Targets
from kg.link.ties import is_opening, line_tie, offered_by, opening_of, sought_by, ties_of
from kg.model.base import Frozen

_LOW = (1 << 32) - 1


def _hashed(keys: Iterable[str]) -> set[int]:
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

    @property
    def size(self) -> int:
        return len(self.touches)

    def holding(self, ties: Iterable[str]) -> Iterator[int]:
        return self.holders.paired_with(_hashed(ties))

    def asking(self, topics: Iterable[str]) -> Iterator[int]:
        return self.askers.paired_with(_hashed(topics))

    def tied_to(self, positions: Collection[int]) -> set[int]:
        """These changes, and all that a chain of ties joins to them."""
        found, waiting, followed = set(positions), set(positions), set[int]()
        while waiting:
            ties = set(self.ties.paired_with(waiting)) - followed
            followed |= ties
            waiting = set(self.holders.paired_with(ties)) - found
            found |= waiting
        return found

    def after(self, whole: Groundwork, part: Groundwork, targets: dict[str, Targets]) -> "Ledger":
        """Once that part is linked. The ties and topics that it had stay, which errs on the safe side."""
        seeking = list(map(sought_by, part.nodes))
        sought = set(self.sought).union(*seeking)
        has_openings = any(map(is_opening, sought))
        ties = []
        for node, seeks in zip(part.nodes, seeking, strict=True):
            own = [*ties_of(node), *seeks, *map(line_tie, node.compared_lines)]
            # A release's change stops comparing lines once its original is known, but another may seek them.
            if node.position >= self.size and self.sought:
                own += sought.intersection(offered_by(node))
            if has_openings and (opening := opening_of(node)) in sought:
                own.append(opening)
            ties += [(node.position, tie) for tie in _hashed(own)]
        topics = ((topic, node.position) for node in part.nodes for topic in _hashed(node.topics))
        return Ledger(
            whole.touches,
            whole.first_changes,
            targets,
            part.index.notes,
            self.ties.adding(ties),
            self.holders.adding((tie, at) for at, tie in ties),
            sorted(sought),
            self.askers.adding(topics),
        )


BLANK = Ledger([], {}, {}, Notes(), Pairs(), Pairs(), [], Pairs())
