"""The story's three learned models."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from spacy.tokens import Doc

from kg.extract.batch_step import BatchStep
from kg.extract.classifier.features import Features
from kg.extract.classifier.model import Model, load_models
from kg.extract.state import state_of
from kg.extract.story.words import Prose

T = TypeVar("T")

WEIGHTS = Path(__file__).with_name("weights.npz")
RIGHT, WRONG = "right", "wrong"  # the classes of a suspect, and of an actor with a verb


class WithStoryModels(BatchStep):
    @cached_property
    def models(self) -> Mapping[str, Model]:
        """One each for `clauses`, `suspects` and `actors`. Training puts its own here."""
        return load_models(WEIGHTS)

    def weigh(
        self, model: str, docs: list[Doc], describe: Callable[[Prose], Iterable[tuple[T, Features]]]
    ) -> Iterator[tuple[Prose, list[tuple[T, dict[str, float]]]]]:
        """Each fix, with the things that `describe` finds in it and the model's probabilities for each."""
        stories = (state_of(doc).story for doc in docs)
        found = [(story.prose, list(describe(story.prose))) for story in stories if story.prose]
        samples = [features for _, things in found for _, features in things]
        answers = iter(self.models[model].probabilities(samples))
        return ((prose, [(thing, next(answers)) for thing, _ in things]) for prose, things in found)
