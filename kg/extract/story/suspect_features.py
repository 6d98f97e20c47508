"""What the learned model sees of a suspect: how the diff treats it, its name, and its places in the text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kg.code.symbols import last_part
from kg.extract import thresholds
from kg.extract.classifier.features import FLAGS, Features
from kg.extract.patch.names import words_of
from kg.extract.resolver.verdict import chance_of_fix
from kg.extract.state import Hit
from kg.extract.story.candidates import level
from kg.extract.story.changed_code import ChangedCode, folded_name, folded_stem, stem_of
from kg.extract.story.functions import is_distinctive
from kg.extract.story.subjects import has_predicate, is_consequence, is_passive
from kg.extract.story.surroundings import round_name
from kg.extract.story.suspects import Suspect, share_of, word_stems
from kg.extract.story.verbs import agents
from kg.extract.story.words import Name, Prose
from kg.ontology.components import fold

_PLACES = 3  # of one name; the model reads those in the likeliest explanations
_NEAR = 3  # tokens between a name and its verb
_SHAPE = re.compile(r"([A-Z])[A-Z]*|([a-z])[a-z0-9]*")


class SuspectFeatures:
    def __init__(
        self, prose: Prose, explanation: Hit, code: ChangedCode, suspects: Sequence[Suspect]
    ) -> None:
        self._prose, self._story, self._code = prose, prose.state.story, code
        self._explanation, self._chance = explanation, chance_of_fix(prose.state)
        self._title_words = word_stems(prose, prose.tokens(prose.state.blocks[0]))
        self._explanation_words = word_stems(prose, explanation)
        self._units = {name.text for name in prose.names if prose.is_code_unit(name)}
        self._parts = _parts_played(prose)
        self._touched = [each for each in suspects if each.places and code.touches(each.mention)]

    def describe(self, suspect: Suspect) -> Features:
        mention = suspect.mention
        origin = f"{'named' if suspect.places else 'changed'} {mention.kind}"
        if suspect.places and all(name.is_plain for name in suspect.places):
            origin = "plain"
        flags = [*self._by_diff(suspect), *self._by_name(suspect), *self._parts.get(mention.name, ())]
        context: list[str] = []
        for name in suspect.places[:_PLACES]:
            flags += self._by_place(name)
            context += round_name(self._prose, name)
        return {
            FLAGS: [origin, *flags, *map(f"{origin} ".__add__, flags)],
            "undiffed": [] if self._code.patch else [origin, *flags],
            "context": context,
        }

    def _by_diff(self, suspect: Suspect) -> Iterator[str]:
        mention = suspect.mention
        yield f"files={min(len(self._code.stems), 5)}"
        yield f"functions={min(len(self._code.functions), 5)} patch={bool(self._code.patch)}"
        yield f"named and touched={min(len(self._touched), 3)} this={suspect in self._touched}"
        if not suspect.places and mention.evidence and (path := mention.evidence.path or mention.name):
            homes = (home for each in self._touched for home in self._code.homes(each.mention.name))
            yield f"home named={folded_stem(path) in homes}"
            yield from self._by_file(path)
        if mention.kind == "file":
            return
        own = last_part(mention.name)
        yield f"changed={folded_name(own) in self._code.names} stem={fold(own) in self._code.stems}"
        if any(last_part(each.name) == own for each in self._code.functions):
            yield f"mended sole={self._code.is_one_function}"
        if suspect.places and self._code.patch:
            yield from self._in_patch(own)

    def _by_file(self, path: str) -> Iterator[str]:
        sizes = {file.path: len(file.patch or "") for _, file in self._code.files}
        yield f"share={5 * sizes.get(path, 0) // max(sum(sizes.values()), 1)}"
        yield f"extension={path.rpartition('.')[2][:5]}"
        yield f"file in title={share_of(words_of(stem_of(path)), self._title_words)}"

    def _in_patch(self, own: str) -> Iterator[str]:
        """How the diff uses the name: a variable is assigned, and a callee is called."""
        at = self._code.patch.find(own)
        yield f"in patch={at >= 0}"
        for _ in range(_PLACES):
            if at < 0:
                return
            end = at + len(own)
            mark = self._code.patch[self._code.patch.rfind("\n", 0, at) + 1]
            follower = self._code.patch[end : end + 2].lstrip(" ")[:1]
            yield f"line={mark if mark in '+-@' else None} then={follower.isalnum() or follower}"
            at = self._code.patch.find(own, end)

    def _by_name(self, suspect: Suspect) -> Iterator[str]:
        mention = suspect.mention
        words = words_of(stem_of(mention.name) if mention.kind == "file" else mention.name)
        yield f"words in title={share_of(words, self._title_words)}"
        yield f"words in explanation={share_of(words, self._explanation_words)}"
        yield f"fix={self._chance:.1f}"
        yield f"explained={self._explanation[1] > 0} blame={level(max(self._story.blame, default=0))}"
        if mention.kind == "symbol":
            shape = _SHAPE.sub(lambda match: "A" if match[1] else "a", last_part(mention.name))
            yield f"shape={shape[:4]} scoped={'::' in mention.name} dotted={'.' in mention.name}"
            yield f"distinctive={is_distinctive(mention.name)}"
        if suspect.places:
            yield f"times={min(len(suspect.places), 4)}"
            yield f"order={min(self._prose.possible_names.index(min(suspect.places)), 4)}"
            yield f"other units={min(len(self._units - {mention.name}), 3)}"
            yield f"rivals={min(len(self._prose.names).bit_length(), 4)}"

    def _by_place(self, name: Name) -> Iterator[str]:
        prose, story = self._prose, self._story
        if prose.is_code_unit(name):
            yield "code unit"
        clause = story.clause_at(name.start)
        if clause is None:
            return
        explains = self._explanation[0] <= name.start < self._explanation[1]
        where = "title" if clause.sentence.voice == "title" else "explanation" if explains else clause.role
        yield f"in={where}"
        yield f"blame={level(story.blame_at(name.start))}"
        yield f"heading={clause.sentence.heading}"
        yield f"{where} place={min(len(prose.names_in((clause.start, name.start))), 2)}"
        if is_consequence(prose, clause.span, name.start):
            yield "consequence"
        if prose.has((clause.start, name.start), "When", "Alternative"):
            yield f"{where} after condition"
        for subject in clause.subjects:
            if subject.name == name and has_predicate(prose, subject, clause.span):
                yield f"{where} subject passive={is_passive(prose, subject, clause.span)}"


def _parts_played(prose: Prose) -> dict[str, list[str]]:
    """By name, the part that it plays where the fault is told: actor, target, or what `it` stands for."""
    story, parts = prose.state.story, defaultdict(list)
    for clause, verb in story.verbs:
        manner = f"{verb.mood} blamed={story.blame_at(verb.start) >= thresholds.CANDIDATE}"
        if verb.target:
            parts[verb.target.text].append(f"target {manner}")
        if verb.form == "passive":
            for name in agents(prose, (verb.end, clause.end)):
                parts[name.text].append(f"agent {manner}")
        elif before := prose.possible_names_in((clause.start, verb.lead)):
            parts[before[-1].text].append(f"actor {manner} near={verb.lead - before[-1].end <= _NEAR}")
    for earlier, clause, blame in zip(story.clauses, story.clauses[1:], story.blame[1:], strict=False):
        if blame >= thresholds.CANDIDATE and clause.subjects and clause.subjects[0].name is None:
            names = prose.possible_names_in(earlier.span)
            for name in names[:1]:
                parts[name.text].append(f"antecedent of {min(len(names), 2)}")
    return parts
