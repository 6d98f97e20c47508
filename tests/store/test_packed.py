import random

import msgspec
import pytest

from kg.store.disk import checksum_of, write_pieces
from kg.store.packed import EMPTY, Packed, Repacked


def packed(repacked):
    return msgspec.msgpack.decode(b"".join(repacked.pieces()), type=Packed)


@pytest.mark.parametrize("seed", range(5))
def test_entries_come_go_and_change_while_the_rest_stay(seed):
    chance, table, earlier = random.Random(seed), {}, EMPTY
    for _ in range(20):
        new = {f"n{chance.randrange(60):02}": chance.randbytes(chance.randrange(4)) for _ in range(8)}
        kept = {iri: entry for iri, entry in table.items() if chance.random() > 0.1}
        table = dict(sorted((kept | new).items()))
        repacked = Repacked(list(table), new, earlier)
        assert repacked.beside(earlier.iris, {iri: iri for iri in new}) == list(table)
        earlier = packed(repacked)
        assert dict(zip(earlier.iris, map(bytes, earlier.entries()), strict=True)) == table


def test_small_and_large_pieces_are_written_in_their_order(tmp_path):
    sizes = (3, 0, 2 << 20, 700_000, 700_000, 5, 1 << 20, 9)
    pieces = [bytes([at]) * size for at, size in enumerate(sizes)]
    checksum = write_pieces(tmp_path / "file", map(memoryview, pieces))
    assert (tmp_path / "file").read_bytes() == b"".join(pieces)
    assert checksum == checksum_of(tmp_path / "file") != write_pieces(tmp_path / "other", pieces[::-1])
