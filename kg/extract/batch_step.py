"""A step that is quicker for many Docs at once, as those are that ask a model."""

from abc import ABC, abstractmethod

from spacy.tokens import Doc


class BatchStep(ABC):
    def __call__(self, doc: Doc) -> Doc:
        return self.read([doc])[0]

    @abstractmethod
    def read(self, docs: list[Doc]) -> list[Doc]:
        """What it finds in one Doc does not depend on the others."""
