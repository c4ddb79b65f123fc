import re

import pytest

from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.joining import join
from aget.jobs.content import ContentOptions


def each(template):
    return lambda names: "".join(template.replace("@", name) for name in names)


ROW = each("<tr><td>@<td>open")
CARD = each('<div class="card"><h3><a href="/item/@">@</a></h3><p>A fine thing to have at home.</p></div>')
CELLS = each('<div role="row"><span role="cell">@</span><span role="cell">open</span></div>')
HEAD = '<div role="row"><span role="columnheader">Head</span><span role="columnheader">State</span></div>'
FORMS = {
    "table": lambda n: f"<table><thead><tr><th>Head<th>State<tbody>{ROW(n)}</table>",
    "bare table": lambda n: f"<table><tr><th>Head<th>State{ROW(n)}</table>",
    "layout table": lambda n: f"<table><tr><td><h2>Head</h2><tr><td><table>{ROW(n)}</table></table>",
    "grid": lambda n: f'<div role="table">{HEAD}{CELLS(n)}</div>',
    "cards": lambda n: f'<div class="list"><h2>Head</h2>{CARD(n)}</div>',
    "list": lambda n: f"<h2>Head</h2><ul>{each('<li>@')(n)}</ul>",
    "article": lambda n: f"<article><h1>Head</h1>{each('<p>So @ went on, and on.</p>')(n)}</article>",
}
LOOSE = {"lines": lambda n: f"<h1>Head</h1><div>{each('So @ went on, and on.<br>')(n)}</div>"}


def joined(form, *pages):
    sources = []
    for number, names in enumerate(pages):
        url, rows = (
            f"http://shop.test/?page={number}",
            (FORMS | LOOSE)[form]([f"row{name}" for name in names]),
        )
        html = f"<nav><a href=/>Shop</a></nav><main>{rows}<span>Page {number}</span></main>"
        sources.append(Source(url, url, input_types.HTML, html))
    content = join(sources, ContentOptions()).content
    assert content.count("Head") == 1
    return "".join(re.findall(r"(?<!/)row(\w)", content))


@pytest.mark.parametrize("form", FORMS)
def test_each_row_comes_once_and_in_order(form):
    assert joined(form, "abcd", "efgh", "i") == "abcdefghi"
    assert joined(form, "abcd", "cdef") == "abcdef"
    assert joined(form, "abcd", "abcdefgh", "abcdefghi") == "abcdefghi"


def test_text_that_lies_loose_in_a_box_is_joined():
    assert joined("lines", "abcd", "efgh", "i") == "abcdefghi"


def test_rows_that_only_read_alike_stay_and_those_with_one_link_do_not():
    assert joined("table", "abcd", "daef") == "abcddaef"
    assert joined("cards", "abcd", "daef") == "abcdef"
