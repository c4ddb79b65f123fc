"""The title, author and dates that a file states."""

from html import escape

from aget.documents.office.package import Package

_NAMES = {
    'name="author"': ("initial-creator", "creator"),
    'name="description"': ("description",),
    'http-equiv="content-language"': ("language",),
    'property="article:published_time"': ("created", "creation-date"),
    'property="article:modified_time"': ("modified",),
}


def head_of(package: Package) -> str:
    book = package.xml("META-INF/container.xml").find(".//{*}rootfile")
    parts = ["docProps/core.xml", "meta.xml"] if book is None else [book.get("full-path", "")]
    roots = [package.xml(part) for part in parts]

    def stated(*names: str) -> str:
        found = (root.findtext(f".//{{*}}{name}") for name in names for root in roots)
        return escape(next(filter(None, found), ""))

    tags = [f'<meta {key} content="{value}">' for key, names in _NAMES.items() if (value := stated(*names))]
    return f"<title>{stated('title')}</title>{''.join(tags)}"
