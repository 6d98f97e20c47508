"""This machine's worker processes. Unlike multiprocessing, loky does not run the caller's script in each.

A build starts one before it loads anything else, so this module imports little.
"""

import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

Pool = Any  # loky has no types

_spares: list[Pool] = []


def count_cores() -> int:
    import loky

    return int(loky.cpu_count())


def start_pool(size: int, user_turtle: tuple[str, ...] | None) -> Pool:
    """Its workers load spaCy at once, and the extractor too unless its Turtle is not known yet."""
    import loky

    pool = loky.ProcessPoolExecutor(
        size,
        initializer=_start_worker,
        initargs=(os.getpid(), user_turtle),
        env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
    )
    pool.submit(int)  # loky starts its processes at the first task
    return pool


def stop_pool(pool: Pool) -> None:
    pool.shutdown(wait=False, kill_workers=True)


@contextmanager
def spare_worker() -> Iterator[None]:
    """Start a worker for a build that has not begun, and stop it if none takes it."""
    with suppress(OSError, NotImplementedError):  # no semaphores, which a small build can do without
        if count_cores() > 1:
            _spares.append(start_pool(1, None))
    try:
        yield
    finally:
        while _spares:
            stop_pool(_spares.pop())


def take_spare(user_turtle: tuple[str, ...]) -> Pool | None:
    """A pool of one, if there is a `spare_worker`."""
    if not _spares:
        return None
    _spares[-1].submit(_load_extractor, user_turtle)
    return _spares.pop()


def _start_worker(parent: int, user_turtle: tuple[str, ...] | None) -> None:
    """Load spaCy while the parent still reads git, and never outlive the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    gc.disable()
    import_module("kg.extract.pipeline")
    if user_turtle is not None:
        _load_extractor(user_turtle)


def _load_extractor(user_turtle: tuple[str, ...]) -> None:
    """The rest of a worker's start."""
    from kg.pipeline.tasks import load_extractor

    load_extractor(user_turtle)
    gc.freeze()
    gc.set_threshold(200_000, 20, 100)
    gc.enable()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
