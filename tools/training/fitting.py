"""Fit a softmax regression to labels that may each allow several classes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from kg.extract.classifier.features import FLAGS, Features
from kg.extract.classifier.model import Array, Model, Vocabulary, encode


@dataclass(frozen=True, slots=True)
class Sample:
    features: Features
    classes: tuple[str, ...]  # any of them is right
    weight: float = 1.0
    source: str = ""  # whose habits of labelling a bias of its own soaks up; none for the product's
    key: tuple[str, ...] = ()  # samples of one record share it


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    penalty: float  # on each class's own weights
    scales: Mapping[str, float]  # how much each family of features may count
    group_share: float = 1.0  # how much the classes of a group learn from each other
    min_count: int = 2
    steps: int = 80


def fit(samples: Sequence[Sample], groups: Mapping[str, str], chosen: Hyperparameters) -> Model:
    """`groups` gives each class's group."""
    return next(fit_subsets(samples, [range(len(samples))], groups, chosen))


def fit_subsets(
    samples: Sequence[Sample],
    subsets: Iterable[Sequence[int]],
    groups: Mapping[str, str],
    chosen: Hyperparameters,
) -> Iterator[Model]:
    """A model for each list of places in `samples`. They share a vocabulary, which costs the most."""
    classes = tuple(groups)
    vocabulary = _vocabulary(samples, groups, chosen)
    inputs = matrix([sample.features for sample in samples], vocabulary)
    scale = _scale(inputs, vocabulary, chosen.scales)
    scaled = csr_matrix(inputs.multiply(scale), dtype=np.float32)
    covariance, ties = _covariance(groups, chosen.group_share), _ties(vocabulary, groups)
    for rows in subsets:
        weights = _descend(
            scaled[list(rows)], [samples[row] for row in rows], classes, covariance, ties, chosen
        )
        yield Model(classes, vocabulary, weights * scale[:, None])


def matrix(rows: Sequence[Features], vocabulary: Vocabulary) -> csr_matrix:
    owners, columns, values = encode(rows, vocabulary)
    width = 1 + sum(map(len, vocabulary.values()))
    return csr_matrix((values, (owners, columns)), shape=(len(rows), width))


def _vocabulary(samples: Sequence[Sample], groups: Mapping[str, str], chosen: Hyperparameters) -> Vocabulary:
    seen = {
        (sample.key, family, name)
        for sample in samples
        for family, names in sample.features.items()
        for name in names
    }
    counts = Counter((family, name) for _, family, name in seen if family in chosen.scales)
    kept = {feature for feature, count in counts.items() if count >= chosen.min_count}
    concepts = {*groups, *groups.values()}
    kinds = {name.split()[0] for family, name in kept if family == FLAGS and name.split()[-1] in concepts}
    kept |= {(FLAGS, f"{kind} {concept}") for kind in kinds for concept in concepts}
    vocabulary: Vocabulary = {}
    for row, (family, name) in enumerate(sorted(kept), 1):
        vocabulary.setdefault(family, {})[name] = row
    return vocabulary


def _scale(inputs: csr_matrix, vocabulary: Vocabulary, scales: Mapping[str, float]) -> Array:
    """A family's scale, and more for its rare names than for its common ones."""
    rarity = np.log(inputs.shape[0] / (1 + inputs.getnnz(axis=0))) + 1
    scale = np.ones(inputs.shape[1], dtype=np.float32)
    for family, names in vocabulary.items():
        rows = list(names.values())
        scale[rows] = scales[family] * (1 if family == FLAGS else rarity[rows] / 5)
    return scale


def _covariance(groups: Mapping[str, str], share: float) -> Array:
    """The prior covariance of the classes' weights."""
    names = np.array(list(groups.values()))
    return np.asarray(np.eye(len(names)) + share * (names[:, None] == names[None, :]), dtype=np.float32)


def _ties(vocabulary: Vocabulary, groups: Mapping[str, str]) -> tuple[list[int], Array]:
    """The flags that name a class, and for each shared weight the cells of theirs that it adds to."""
    flags = {row: name.split() for name, row in vocabulary.get(FLAGS, {}).items()}
    flags = {row: parts for row, parts in flags.items() if parts[-1] in {*groups, *groups.values()}}
    kinds = sorted({kind for kind, _ in flags.values()})
    cells = np.zeros((len(kinds), 2, len(flags), len(groups)), dtype=np.float32)
    for at, (kind, named) in enumerate(flags.values()):
        cells[kinds.index(kind), 0, at] = [name == named for name in groups]
        cells[kinds.index(kind), 1, at] = [group == groups.get(named, named) for group in groups.values()]
    return list(flags), cells.reshape(2 * len(kinds), len(flags), len(groups))


def _descend(
    inputs: csr_matrix,
    samples: Sequence[Sample],
    classes: tuple[str, ...],
    covariance: Array,
    ties: tuple[list[int], Array],
    chosen: Hyperparameters,
) -> Array:
    allowed = np.array([[name in sample.classes for name in classes] for sample in samples], dtype=np.float32)
    importance = np.array([[sample.weight] for sample in samples], dtype=np.float32)
    sources = sorted({sample.source for sample in samples} - {""})
    member = np.array([[sample.source == name for name in sources] for sample in samples], dtype=np.float32)
    mixing = np.linalg.cholesky(covariance).T
    # A source's bias moves whole groups: the public labels cannot tell the classes within one apart.
    siblings = (covariance > 0) / np.sqrt((covariance > 0).sum(axis=1), dtype=np.float32)
    tied_rows, cells = ties
    transposed = inputs.T.tocsr()
    own, shared, biases = (
        _Adam(shape)
        for shape in ((inputs.shape[1], len(classes)), (len(cells),), (len(sources), len(classes)))
    )
    for step in range(chosen.steps + 1):
        weights: Array = own.value @ mixing
        weights[tied_rows] += np.tensordot(shared.value, cells, 1)
        fitted = softmax(inputs @ weights + member @ biases.value @ siblings)
        wanted = fitted * allowed + 1e-12 * allowed
        error = importance * (fitted - wanted / wanted.sum(axis=1, keepdims=True))
        slope = transposed @ error
        rate = 0.1 * (1 - step / chosen.steps)
        own.move(slope @ mixing.T + chosen.penalty * own.value, rate)
        shared.move(np.tensordot(cells, slope[tied_rows], 2) + shared.value, rate * 2)
        biases.move(member.T @ error @ siblings + biases.value, rate)
    return weights


def softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


class _Adam:
    """An array that follows its gradient with Adam's step sizes."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.value, self._mean, self._square = (np.zeros(shape, dtype=np.float32) for _ in range(3))

    def move(self, gradient: Array, rate: float) -> None:
        self._mean += 0.25 * (gradient - self._mean)
        self._square += 0.05 * (gradient * gradient - self._square)
        self.value -= rate * self._mean / (np.sqrt(self._square) + 1e-3)
