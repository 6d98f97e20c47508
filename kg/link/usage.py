"""How a project's fixes use names, which decides what counts as one symbol or one area."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from kg.model.base import Frozen
from kg.ontology.components import fold
from kg.tables import differing

_TAGS_OF_AN_AREA = 3


class Usage(Frozen, frozen=True, array_like=True):
    """Of one fix."""

    areas: tuple[str, ...]  # as it spells them
    homes: tuple[tuple[str, str, str], ...]  # a symbol, and the stem and IRI of a file in which it changes it


class Names:
    """What all fixes say of each name, given their `usages` by position."""

    def __init__(self, usages: Mapping[int, Usage]) -> None:
        self.homes: dict[str, dict[str, str]] = {}  # each symbol's files, by their stems
        self.files: dict[str, str] = {}  # the first with each stem
        areas: list[str] = []
        for usage in map(usages.__getitem__, sorted(usages)):
            areas += usage.areas
            for name, stem, file in usage.homes:
                self.homes.setdefault(name, {}).setdefault(stem, file)
                self.files.setdefault(stem, file)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for spelling, count in Counter(areas).items():
            counts[fold(spelling)][spelling] = count
        for plural in sorted(
            (key for key in counts if key.endswith("s") and key[:-1] in counts), reverse=True
        ):
            counts[plural[:-1]].update(counts.pop(plural))
        self.spellings = {key: _commonest_first(each) for key, each in counts.items()}  # of each area
        self.common_areas = {key for key, each in counts.items() if each.total() >= _TAGS_OF_AN_AREA}

    def changed_since(self, earlier: "Names") -> Iterator[str]:
        """The topics on which the two would answer differently."""
        yield from differing(self.homes, earlier.homes)
        yield from differing(self.files, earlier.files)
        yield from map(area_topic, differing(self.spellings, earlier.spellings))
        yield from map(area_topic, self.common_areas ^ earlier.common_areas)


def area_topic(name: str) -> str:
    """What every spelling of an area has in common, its plural too."""
    return fold(name).rstrip("s")


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda spelling: (-counts[spelling], spelling))
