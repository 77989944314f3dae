"""Compression is known by a file's content."""

import gzip
import lzma

import pytest
import zstandard

from wavescope.arch.errors import InputError
from wavescope.metrics.readers.parsing import columns, streams

TEXT = b"Index,KernelName\n" + b"".join(b"%d,k\n" % n for n in range(500))
PACKERS = [gzip.compress, zstandard.compress, lzma.compress]


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zst", "a"])
@pytest.mark.parametrize("pack", [bytes, *PACKERS])
def test_the_name_does_not_matter(tmp_path, name, pack):
    (path := tmp_path / name).write_bytes(pack(TEXT))
    with streams.open_bytes(path) as stream:
        assert (stream.read(), streams.is_packed(stream)) == (TEXT, pack is not bytes)
        streams.report_progress(path, stream)
    assert streams.stem(path) == "a"


@pytest.mark.parametrize("pack", PACKERS)
def test_damage_is_one_message(tmp_path, pack):
    packed = pack(TEXT)
    for damaged in packed[:-20], packed[:12] + b"\xff" * 40 + packed[52:]:
        (path := tmp_path / "a").write_bytes(damaged)
        with pytest.raises(InputError, match="cut short or damaged"):
            streams.unpacked_size(path, 2**20)


def test_zstd_keeps_to_the_size_limit(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(zstandard.compress(b"0" * 2**27))
    with pytest.raises(InputError, match="unpacks to more"):
        streams.unpacked_size(path, 2**40)


def test_utf16_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(TEXT.decode().encode("utf-16"))
    with pytest.raises(InputError, match="is UTF-16"):
        columns.sniff(path)


@pytest.mark.parametrize("rows", [0, 1, 50_000])
def test_a_table_is_found_whether_or_not_it_fits_in_the_kept_head(tmp_path, rows):
    (path := tmp_path / "a.csv").write_bytes(b"Index,KernelName\n" + b"0,k\n" * rows)
    table = columns.sniff(path)
    assert (table.names, table.first_row) == (("Index", "KernelName"), ("0", "k") if rows else ())
