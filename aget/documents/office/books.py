"""What anydoc passes over in an EPUB file: raised text, and chapters under copy protection."""

import re

from aget.documents.office import marks
from aget.documents.office.package import Additions, Package
from aget.errors import locked_file

_CHAPTERS = (".xhtml", ".html", ".htm")
# Only around bare text, as the marks must stay in one run.
_SHIFTED = re.compile(rb"<(su[pb])(?: [^<>]*)?>([^<]+)</\1>")
_MARKS = {b"sup": marks.RAISED, b"sub": marks.LOWERED}


def prepare(package: Package) -> Additions:
    # A book that anyone may read can still list its fonts here.
    locked = package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    if any(part.get("URI", "").endswith(_CHAPTERS) for part in locked):
        raise locked_file("book")
    for name in package.names:
        if name.endswith(_CHAPTERS) and _SHIFTED.search(chapter := package.read(name)):
            package.write(name, _SHIFTED.sub(_marked, chapter))
    return Additions()


def _marked(found: re.Match[bytes]) -> bytes:
    start, end = map(ord, _MARKS[found[1]])
    return found[0].replace(b">" + found[2], b">&#%d;%s&#%d;" % (start, found[2], end), 1)
