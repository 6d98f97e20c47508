"""Write a generation's files in the background, since a disk needs no GIL."""

import os
import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from kg.store.encoding import Pieces

_BUFFER = 1 << 20


class Disk:
    """Works in the order of the calls. A failure is raised by whoever waits for that file."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._checksums: dict[Path, Future[int | None]] = {}

    def write(self, path: Path, pieces: Pieces) -> None:
        self._start(path, lambda: write_pieces(path, pieces))

    def flush(self, path: Path) -> None:
        """Make a file that is already written outlast a power cut."""
        self._start(path, lambda: _flush(path))

    def wait(self, path: Path) -> int | None:
        """Until the file is whole. Gives its CRC-32 if it was written here."""
        return self._checksums[path].result() if path in self._checksums else None

    def wait_for_all(self) -> None:
        for path in self._checksums:
            self.wait(path)

    def close(self) -> None:
        """Drop what has not begun, so that the folder can be removed."""
        self._thread.shutdown(cancel_futures=True)

    def _start(self, path: Path, work: Callable[[], int | None]) -> None:
        self.wait(path)
        self._checksums[path] = self._thread.submit(work)


def write_pieces(path: Path, pieces: Pieces) -> int:
    """Gives the file's CRC-32."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # an older generation may share the file
    checksum = 0
    with path.open("wb", buffering=_BUFFER) as file:
        for piece in pieces:
            checksum = zlib.crc32(piece, checksum)
            file.write(piece)
    return checksum


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
