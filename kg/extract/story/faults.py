"""The component that held the fault."""

from collections.abc import Iterator

from spacy.tokens import Doc

from kg.extract import thresholds
from kg.extract.classifier.features import Features
from kg.extract.resolver.story import best_explanation
from kg.extract.story.candidates import WeighedFault
from kg.extract.story.changed_code import ChangedCode
from kg.extract.story.models import RIGHT, WithStoryModels
from kg.extract.story.suspect_features import SuspectFeatures
from kg.extract.story.suspects import Suspect, SuspectFinder
from kg.extract.story.words import Prose


class FaultFinder(WithStoryModels):
    """The step `faults`: a small linear model weighs each component that is named or changed."""

    def read(self, docs: list[Doc]) -> list[Doc]:
        for prose, suspects in self.weigh("suspects", docs, describe_suspects):
            story = prose.state.story
            reviewed = [each for each, _ in suspects if each.mention.rule == "reviewed-hunk"]
            for suspect, chances in suspects:
                chance = chances[RIGHT]
                if suspect.mention.rule == "reviewed-hunk":  # the model learnt from commits, which have none
                    chance = thresholds.REVIEWED / len(reviewed)
                story.guilt |= {name.text: chance for name in suspect.places}
                if chance >= thresholds.CANDIDATE:
                    story.faults.append(WeighedFault(suspect.mention, chance))
            story.faults.sort(key=lambda each: -each.weight)
        return docs


def describe_suspects(prose: Prose) -> Iterator[tuple[Suspect, Features]]:
    best, code = best_explanation(prose.state), ChangedCode(prose.state)
    explanation = best.span if best else (0, 0)
    if suspects := SuspectFinder(prose, explanation, code).find():
        features = SuspectFeatures(prose, explanation, code, suspects)
        yield from ((suspect, features.describe(suspect)) for suspect in suspects)
