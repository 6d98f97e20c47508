"""The components that may have held a fix's fault."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kg.extract import thresholds
from kg.extract.patch.names import words_of
from kg.extract.state import Hit
from kg.extract.story.changed_code import ChangedCode, folded_stem, stem_of
from kg.extract.story.roles import Clause
from kg.extract.story.words import Name, Prose
from kg.model import Evidence, Mention

MAX_NAMED = 16
MAX_CHANGED = 8
_SHORTEST_WORD = 3  # of a file's name, for the text to point at it
_STEM = 5  # letters, so that `reorders` meets `reorder`


@dataclass(slots=True)
class Suspect:
    """A component that the text names or the diff changes."""

    mention: Mention
    places: list[Name] = field(default_factory=list)  # in the text, the most telling first


class SuspectFinder:
    def __init__(self, prose: Prose, explanation: Hit, code: ChangedCode) -> None:
        self._prose, self._story, self._code = prose, prose.state.story, code
        self._title = prose.tokens(prose.state.blocks[0])
        self._told_words = word_stems(prose, self._title) | word_stems(prose, explanation)
        self._told_words |= {word[:_STEM] for name in prose.names for word in words_of(name.text)}

    def find(self) -> list[Suspect]:
        prose, story = self._prose, self._story
        places: dict[str, list[Name]] = {}
        for name in prose.possible_names:
            clause = story.clause_at(name.start)
            if clause and (clause.role == "guess" or self._is_victim(name, clause)):
                continue
            if name.kind in ("symbol", "file") and (name.text in places or len(places) < MAX_NAMED):
                places.setdefault(name.text, []).append(name)
        found: dict[str, Suspect] = {}
        for text, names in places.items():
            names.sort(key=lambda name: -story.blame_at(name.start))
            path = next(
                (file.path for _, file in self._code.files if f"/{file.path}".endswith(f"/{text}")), text
            )
            mention = prose.mention(names[0]._replace(text=path), "named")
            if self._stands_out(names[0], min(names)) or self._code.touches(mention):
                found.setdefault(path, Suspect(mention, names))
        reviewed = [each for each in self._code.symbols if each.rule == "reviewed-hunk"]
        for mention in (*self._code.functions, *reviewed)[:MAX_CHANGED]:
            found.setdefault(mention.name, Suspect(mention))
        for index, file in self._code.files:
            if file.status != "added" and self._is_pointed_at(file.path, places):
                evidence = Evidence("path", file.path, index=index)
                found.setdefault(
                    file.path, Suspect(Mention(file.path, "file", "patch", "changed-file", evidence))
                )
        return list(found.values())

    def _stands_out(self, likeliest: Name, first: Name) -> bool:
        """Beside a diff, a name of the background or the repair hardly ever held the fault."""
        is_blamed = self._story.blame_at(likeliest.start) >= thresholds.TELLS_OF_FAULT
        return is_blamed or first.start < self._title.end or not self._code.files

    def _is_victim(self, name: Name, clause: Clause) -> bool:
        """A in `A hangs because B drops it`, unless the diff changes A: then B may be a library."""
        reason = self._prose.first((name.end, clause.end), "Because")
        blamed = (each.name for each in clause.subjects if reason and each.start == reason[1])
        if not any(other and other.text != name.text and self._prose.is_code_unit(other) for other in blamed):
            return False
        return not self._code.touches(self._prose.mention(name, "named"))

    def _is_pointed_at(self, path: str, named: Iterable[str]) -> bool:
        """Whether the text speaks of a word of the file's name, or of a function that is changed in it."""
        homes = (home for name in named for home in self._code.homes(name))
        words = [word for word in words_of(stem_of(path)) if len(word) >= _SHORTEST_WORD]
        return bool(share_of(words, self._told_words)) or folded_stem(path) in homes


def word_stems(prose: Prose, stretch: Hit) -> set[str]:
    spelt = prose.state.spelt[stretch[0] : stretch[1]]
    return {word[:_STEM] for token in spelt for word in words_of(token)}


def share_of(words: Sequence[str], known: set[str]) -> int:
    """0 for none of the words, 1 for less than half, 2 for more, and 3 for all."""
    count = sum(word[:_STEM] in known for word in words)
    return 0 if not count else 3 if count == len(words) else 1 + (2 * count >= len(words))
