"""What runs in a worker, on this machine or another. Batches travel as MessagePack."""

from __future__ import annotations

import gc
import os
import signal
import threading
import time
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

import msgspec

from kg.model import Opinion, PullRequest

if TYPE_CHECKING:
    from kg.extract.pipeline import Extractor

Input = tuple[PullRequest, tuple[Opinion, ...]]


def start_worker(parent: int, user_turtle: tuple[str, ...] | None) -> None:
    """Load spaCy while the parent still reads git, and never outlive the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    gc.disable()
    import_module("kg.extract.pipeline")
    if user_turtle is not None:
        load_extractor(user_turtle)


def load_extractor(user_turtle: tuple[str, ...]) -> None:
    """The rest of a worker's start."""
    _extractor(user_turtle, threading.get_ident())
    gc.freeze()
    gc.set_threshold(200_000, 20, 100)
    gc.enable()


def extract_batch(records: bytes, user_turtle: tuple[str, ...]) -> list[bytes]:
    batch = msgspec.msgpack.decode(records, type=list[Input])
    extractor = _extractor(user_turtle, threading.get_ident())
    return extractor.encoded([record for record, _ in batch], [opinions for _, opinions in batch])


def check_turtle(user_turtle: tuple[str, ...]) -> None:
    """Raise ConfigError unless every part of the extractor can use the user's Turtle."""
    _extractor(user_turtle, threading.get_ident())


@lru_cache(maxsize=16)
def _extractor(user_turtle: tuple[str, ...], thread: int) -> Extractor:
    """One for each thread, since a Dask worker has several and a spaCy vocabulary is mutable."""
    from kg.extract.pipeline import Extractor

    return Extractor(user_turtle)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
