"""The two steps that ask the models: one guesses the verdict, the other weighs causes and symptoms."""

from collections.abc import Mapping
from functools import cached_property

from spacy.tokens import Doc

from kg.extract import thresholds
from kg.extract.batch_step import BatchStep
from kg.extract.classifier.features import class_features, verdict_features
from kg.extract.classifier.model import Model, load_models
from kg.extract.classifier.probabilities import Probabilities
from kg.extract.resolver.verdict import by_evidence, is_fix
from kg.extract.state import state_of
from kg.model import Fact
from kg.ontology.lexicon import Lexicon


class WithModels(BatchStep):
    @cached_property
    def models(self) -> Mapping[str, Model]:
        """One each for `verdict`, `cause` and `symptom`. Training puts its own here."""
        return load_models()


class FixClassifier(WithModels):
    """The step `fix_classifier`: guesses whether a record is a fix, where no rule is sure."""

    def read(self, docs: list[Doc]) -> list[Doc]:
        states = map(state_of, docs)
        unsure = [state for state in states if by_evidence(state)[0].confidence < thresholds.SURE_VERDICT]
        answers = self.models["verdict"].probabilities(list(map(verdict_features, unsure)))
        for state, chances in zip(unsure, answers, strict=True):
            chance = chances["Fix"]
            confidence = round(min(max(chance, 1 - chance), 0.99), 3)
            verdict, tentative = "Fix" if chance > 0.5 else "NotFix", confidence < thresholds.LIKELY_FIX
            state.verdicts.append(Fact(verdict, "inferred", confidence, "classifier", tentative=tentative))
        return docs


class Classifier(WithModels):
    """The step `classifier`: gives each cause and symptom of a fix its probability."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._groups = {name: lexicon.lineage(name)[-1] for name in lexicon.concepts}

    def read(self, docs: list[Doc]) -> list[Doc]:
        fixes = list(filter(is_fix, map(state_of, docs)))
        samples = [class_features(state, self._lexicon) for state in fixes]
        for kind in ("cause", "symptom"):
            for state, chances in zip(fixes, self.models[kind].probabilities(samples), strict=True):
                state.probabilities[kind] = Probabilities(chances, self._groups)
        return docs
