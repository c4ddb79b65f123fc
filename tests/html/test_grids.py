"""Grids whose markup does not give their rows and columns in order."""

import pytest

from support.markdown import markdown

TREES = "| Tree | Height |\n|---|---|\n| Cedar | 25 |\n| Birch | 18 |"
HEAD = "<div role=row aria-rowindex=1><b role=columnheader>Tree</b><b role=columnheader>Height</b></div>"
BODY = "<tr><td>Cedar<td>25<tr><td>Birch<td>18"
FLAT = "<div>Cedar</div><div>25</div><div>Birch</div><div>18</div>"


def row(*cells, by=""):
    return f"<div role=row {by}>{''.join(f'<div role=gridcell>{cell}</div>' for cell in cells)}</div>"


def grid(*rows):
    return f"<div role=grid>{HEAD}<div role=rowgroup>{''.join(rows)}</div></div>"


def pane(*rows):
    return f"<div>{''.join(rows)}</div>"


SAME_TREES = {
    "by index": grid(row("Birch", 18, by="aria-rowindex=9"), row("Cedar", 25, by="aria-rowindex=4")),
    "body counted apart": grid(
        row("Birch", 18, by="aria-rowindex=2"), row("Cedar", 25, by="aria-rowindex=1")
    ),
    "one index for all": grid(row("Cedar", 25, by="aria-rowindex=2"), row("Birch", 18, by="aria-rowindex=2")),
    "by style": grid(
        row("Birch", 18, by="style=top:30px"), row("Cedar", 25, by="style=transform:translateY(0)")
    ),
    "pinned": grid(
        pane(row("Cedar", by="aria-rowindex=2"), row("Birch", by="aria-rowindex=3")),
        pane(row(18, by="aria-rowindex=3"), row(25, by="aria-rowindex=2")),
    ),
    "columns by index": "<table><tr aria-rowindex=1><th aria-colindex=1>Tree<th aria-colindex=7>Height"
    "<tr aria-rowindex=3><td aria-colindex=7>18<td aria-colindex=1>Birch"
    "<tr aria-rowindex=2><td aria-colindex=1>Cedar<td aria-colindex=7>25</table>",
    "rows without cells": grid("<div role=row><p>Cedar<p>25</div><div role=row><p>Birch<p>18</div>"),
    "header apart": f"<div><table><tr><th>Tree<th>Height<th></table></div><div><table>{BODY}</table></div>",
    "header twice": f"<table><tr><th>Tree<th>Height</table><table><thead><tr><th>Tree<th></thead>{BODY}</table>",
    "span past the head": f"<table><thead><tr><th rowspan=2>Tree<th>Height</thead><tbody>{BODY}</table>",
    "canvas": f"<canvas><table><tr><th>Tree<th>Height{BODY}</table></canvas>",
    "canvas with roles": f"<canvas>{grid(row('Cedar', 25), row('Birch', 18))}</canvas>",
    "style sheet": "<style>.t{display:grid;grid-template-columns:minmax(15%, max-content) 1fr}</style>"
    f"<div class=t><div class=head>Tree</div><div class=head>Height</div>{FLAT}</div>",
    "column classes": "<div><div class='header a'>Tree</div><div class='header b'>Height</div>"
    "<div class=a>Cedar</div><div class=b>25</div><div class=a>Birch</div><div class=b>18</div></div>",
}


@pytest.mark.parametrize("html", SAME_TREES.values(), ids=SAME_TREES)
def test_a_grid_reads_as_it_is_drawn(html):
    assert markdown(html) == TREES
    assert markdown(html, content_format="text") == "Tree\tHeight\nCedar\t25\nBirch\t18"


@pytest.mark.parametrize(
    "html",
    [
        f"<div style='display:grid;grid-template-columns:1fr 1fr'>{FLAT}</div>",
        f"<div><div class=header>Trees</div><div class=subheader>By height</div>{FLAT}</div>",
    ],
)
def test_cards_and_titles_are_no_table(html):
    assert markdown(html).endswith("Cedar\n\n25\n\nBirch\n\n18")


def test_tables_with_text_between_them_stay_apart():
    assert "Height |\n|---|---|\n\nNone yet" in markdown(
        f"<table><tr><th>Tree<th>Height</table><p>None yet</p><table>{BODY}</table>"
    )


@pytest.mark.parametrize("corner", ["<td>", "<th class=sr-only>Region", "<th style=visibility:hidden>x"])
def test_an_empty_corner_shifts_nothing(corner):
    html = f"<table><tr>{corner}<th>Q1<th>Q2<tr><th>North<td><td>4</table>"
    assert markdown(html) == "|  | Q1 | Q2 |\n|---|---|---|\n| North |  | 4 |"
    assert markdown(html, content_format="text") == "\tQ1\tQ2\nNorth\t\t4"


def test_what_is_no_cell_is_kept():
    rows = row("Cedar", 25).replace("</div></div>", "</div> m</div>") + row("Birch", 18)
    content = markdown(f"<div role=grid><p>Filter</p>{HEAD}{rows}<p>2 trees</p></div>")
    assert content == f"Filter\n\n{TREES.replace('25', '25<br>m')}\n\n2 trees"


def test_a_selected_row_keeps_its_cells():
    html = grid(row("Cedar", 25, by="id=tall"), row("Birch", 18))
    assert markdown(html, selector="#tall").split() == ["Cedar", "25"]


def test_scattered_indexes_cannot_fill_the_memory():
    cells = (
        f"<tr aria-rowindex={n}><td aria-colindex={n} colspan=1000 rowspan=1000>x{n}" for n in range(1, 400)
    )
    content = markdown(f"<table>{''.join(cells)}</table>")
    assert "x399" in content
    assert len(content) < 10_000
