import gzip
import zlib

import brotli
import pytest

from aget.errors import AgetError
from aget.middlewares.compression import decompress, zstd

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
