"""Pages of Debian's manuals, labelled by the container that their generator puts the content in.

The corpus has few reference pages, indexes or pages in other languages. The Python and PostgreSQL
manuals are left out, because the benchmark measures them.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from training.examples import Example, labelled_by_template

_PAGES_PER_MANUAL = 20
_DOCBOOK = "body > div:not(.navheader):not(.navfooter)"


class Manual(NamedTuple):
    package: str
    pages: str
    """A pattern below /usr/share."""
    content: str
    clutter: str = "nav"
    """What is not content, although it lies in the container."""


MANUALS = (
    Manual("apache2-doc", "doc/apache2-doc/manual/*/*/*.html", "#page-content", "#quickview, .toplang, .top"),
    Manual("cargo-doc", "doc/cargo/**/*.html", "main", "nav, .out-of-band"),
    Manual("debian-reference-ja", "debian-reference/*.ja.html", _DOCBOOK),
    Manual("git-doc", "doc/git-doc/*.html", "#header, #content"),
    Manual("installation-guide-amd64", "doc/installation-guide-amd64/*/*.html", _DOCBOOK),
    Manual("libcommons-io-java-doc", "doc/libcommons-io-java/api/org/**/*.html", "main"),
    Manual("libffi-dev", "doc/libffi8/html/*.html", "body", ".header, .nav-panel"),
    Manual("libglib2.0-doc", "gtk-doc/html/*/*.html", "body > div:not(.footer)"),
    Manual("libjsoncpp-doc", "doc/libjsoncpp-doc/**/*.html", ".header, .contents", ".summary"),
    Manual("maxima-doc", "doc/maxima-doc/html/*.html", "body", ".header, .nav-panel"),
    Manual("mkdocs-doc", "doc/mkdocs/**/*.html", "[role=main]"),
    Manual("python-django-doc", "doc/python-django-doc/html/[!_]*/**/*.html", "#yui-main"),
    Manual("python-flask-doc", "doc/python-flask-doc/html/**/*.html", "[role=main]"),
)


def read_manual(manual: Manual, share: Path) -> Iterator[Example]:
    paths = sorted({path.resolve() for path in share.glob(manual.pages) if path.is_file()})
    if not paths:
        raise SystemExit(f"No pages of {manual.package} in {share}. Install that Debian package.")
    random.Random(0).shuffle(paths)
    count = 0
    for path in paths:
        if example := labelled_by_template(path, manual.package, "manual", manual.content, manual.clutter):
            yield example
            count += 1
            if count == _PAGES_PER_MANUAL:
                return
