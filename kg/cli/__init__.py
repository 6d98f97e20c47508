"""The `kg` command: parse, call the public API, print."""

import gc
import io
import logging
import os
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import NoReturn

from kg.errors import KgError, UsageError
from kg.pipeline.memory import collecting_garbage_seldom
from kg.text.escaping import one_line

_INTERRUPTED = 130  # the exit status that typer gives too


class _WarningFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"warning: {one_line(record.getMessage())}"


def main() -> None:
    _use_utf8()
    gc.set_threshold(50_000)  # by default, it walks each library many times while that loads
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and no array is large
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    handler = logging.StreamHandler()
    handler.setFormatter(_WarningFormatter())
    logging.getLogger("kg").handlers = [handler]
    try:
        with collecting_garbage_seldom() if sys.argv[1:2] == ["build"] else nullcontext():
            _run(sys.argv[1:])
    except BrokenPipeError:  # `kg ... | head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (KgError, OSError) as error:
        print(f"error: {one_line(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _run(arguments: list[str]) -> None:
    try:
        match arguments:
            case ["build"]:
                _refresh(os.environ.get("KG_GRAPH"))
            case ["build", "-g" | "--graph", graph] if graph:
                _refresh(graph)
            case _:
                from kg.cli.app import app

                app(prog_name="kg")
    finally:
        gc.freeze()  # a last walk over a whole graph's objects would only delay the exit
        sys.stdout.flush()


def _refresh(graph: str | None) -> NoReturn:
    """It seldom has much more to do than to load spaCy. So that starts first, and no parser is made."""
    from kg.pipeline.pool import spare_worker

    try:
        with spare_worker():
            from kg.cli.building import build
            from kg.cli.options import DEFAULT_GRAPH

            build(graph=Path(graph) if graph else DEFAULT_GRAPH)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    sys.exit(0)


def _use_utf8() -> None:
    """Chinese arguments, paths and output must work under an ASCII or Windows locale too."""
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # Only a restart changes how arguments and paths are decoded.
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
