"""The style sheets that a sheet imports."""

import functools
import re

MAX_DEPTH = 4
# Imports are looked for this far into a sheet.
MAX_PRELUDE_CHARS = 16 * 1024

_IMPORT = re.compile(
    r"""/\*.*?(?:\*/|\Z)|@import\s*+(?:url\(\s*+)?(?:"([^"]*)"|'([^']*)'|([^\s"');]++))\s*+\)?([^;{}]{0,200});""",
    re.IGNORECASE | re.DOTALL,
)


def of(sheet: str) -> list[tuple[str, str]]:
    """Each address that a sheet imports, with the media that it is for."""
    return _in_prelude(sheet[:MAX_PRELUDE_CHARS])


@functools.lru_cache(maxsize=64)
def _in_prelude(prelude: str) -> list[tuple[str, str]]:
    found = ((match[1] or match[2] or match[3], match[4]) for match in _IMPORT.finditer(prelude))
    return [(reference, media.strip()) for reference, media in found if reference]


def under(text: str, media: str) -> str:
    return f"@media {media}{{{text}}}\n" if media and not media.startswith("layer") else f"{text}\n"
