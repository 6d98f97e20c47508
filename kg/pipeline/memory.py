"""Keep the garbage collector and the GIL out of a build's way, and give memory back between its steps."""

import gc
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager


@contextmanager
def collecting_garbage_seldom(new_objects: int = 2_000_000) -> Iterator[None]:
    """A build makes millions of objects and few cycles, so walking them often is wasted time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(new_objects, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def collecting_garbage_sooner() -> AbstractContextManager[None]:
    """For the steps of a build that do leave cycles, as spaCy and the parsers of pages do."""
    return collecting_garbage_seldom(200_000)


@contextmanager
def switching_threads_often() -> Iterator[None]:
    """Git and the workers stand still while the threads that serve them wait for the GIL."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


def free_later(value: object) -> None:
    """Leave it to the collector, by way of a cycle. A command that is about to exit then never frees it."""
    cycle = [value]
    cycle.append(cycle)


def release_memory() -> None:
    """Otherwise a process stays as large as its largest step made it, and the next grows beside it."""
    gc.collect()
    trim_heap()


def trim_heap() -> None:
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps freed memory until it is asked
