"""What runs in a worker, on this machine or another. Batches travel as MessagePack."""

from __future__ import annotations

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from kg.model import Opinion, PullRequest

if TYPE_CHECKING:
    from kg.extract.pipeline import Extractor

Input = tuple[PullRequest, tuple[Opinion, ...]]


def extract_batch(records: bytes, user_turtle: tuple[str, ...]) -> list[bytes]:
    batch = msgspec.msgpack.decode(records, type=list[Input])
    extractor = _extractor(user_turtle, threading.get_ident())
    return extractor.encoded([record for record, _ in batch], [opinions for _, opinions in batch])


def load_extractor(user_turtle: tuple[str, ...]) -> None:
    """Raise ConfigError unless every part of the extractor can use the user's Turtle."""
    _extractor(user_turtle, threading.get_ident())


@lru_cache(maxsize=16)
def _extractor(user_turtle: tuple[str, ...], thread: int) -> Extractor:
    """One for each thread, since a Dask worker has several and a spaCy vocabulary is mutable."""
    from kg.extract.pipeline import Extractor

    return Extractor(user_turtle)
