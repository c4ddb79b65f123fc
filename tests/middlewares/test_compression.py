import gzip
import zlib

import brotli
import pytest

from aget.engine.download.compression import MAX_STREAMS, decompress, zstd
from aget.errors import AgetError

TEXT = b"".join(b"line %d\n" % n for n in range(50_000))
CODINGS = [
    ("gzip", gzip.compress),
    ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:], 1)),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("zstd", zstd.compress),
]


@pytest.mark.parametrize(("coding", "compress"), CODINGS)
def test_a_body_comes_whole_or_not_at_all(coding, compress):
    assert decompress(compress(TEXT), coding) == TEXT
    for broken in (compress(TEXT)[:-50], b"<p>Not compressed at all, whatever the header says"):
        with pytest.raises(AgetError, match="corrupt or cut off"):
            decompress(broken, coding)
    with pytest.raises(AgetError, match="larger than 64 MB"):
        decompress(compress(bytes(65 * 2**20)), coding)


def test_a_file_of_many_streams_comes_whole_up_to_a_limit():
    blocks = [gzip.compress(TEXT[start : start + 100]) for start in range(0, len(TEXT), 100)]
    assert decompress(b"".join(blocks), "gzip") == decompress(b"\0\0".join(blocks), "gzip") == TEXT
    with pytest.raises(AgetError, match="more than 100,000 streams"):
        decompress(gzip.compress(b"") * (MAX_STREAMS + 1), "gzip")
