"""Grids that only Chromium's positions give, in the content and in the view of `browse`."""

import json
import subprocess
import sys

import pytest

from aget.browser.overview.lines import read_overview
from support.markdown import markdown

READ = """
import json, sys
from playwright.sync_api import sync_playwright
from aget.browser import scripts
with sync_playwright() as playwright:
    tab = playwright.chromium.launch(executable_path=sys.argv[1]).new_page()
    def read(html):
        tab.set_content(html)
        page = tab.evaluate(scripts.read("serialize"), {"flatten": True, "frames": [], "contents": []})
        return page["html"], tab.evaluate_handle(scripts.read("controls")).evaluate(scripts.read("overview"))
    json.dump({name: read(html) for name, html in json.load(sys.stdin).items()}, sys.stdout)
"""
STYLE = """<!doctype html><style>.row {display: flex; height: 20px} .row > * {flex: 0 0 90px}
.top {font-weight: bold} .panes {display: flex} .scrolls {overflow: auto; width: 100px; height: 45px}</style>"""
ROWS = [["", "Q1", "Q2"], ["North", "1", "2"], ["South", "", "4"], ["West", "5", "6"]]


def rows(lines, columns=slice(None), roles=True):
    def row(cells):
        kind = "columnheader" if cells is ROWS[0] else "gridcell"
        inner = "".join(f"<div role={kind if roles else 'none'}>{cell}</div>" for cell in cells[columns])
        return (
            f"<div class='row {'top' * (cells is ROWS[0])}' role={'row' if roles else 'none'}>{inner}</div>"
        )

    return "".join(map(row, lines))


def table(lines):
    return "".join("<tr>" + "".join(f"<t{'dh'[row is ROWS[0]]}>{cell}" for cell in row) for row in lines)


GRIDS = {
    "pinned and scrolled": f"<div role=grid>{rows(ROWS[:1])}<div class=panes>"
    f"<div>{rows(ROWS[1:], slice(1))}</div><div class=scrolls id=s>{rows(ROWS[1:], slice(1, 3))}</div></div></div>"
    "<script>s.scrollTo(50, 10)</script>",
    "pinned below": f"<div role=grid>{rows(ROWS[:1])}<div style='overflow:auto;height:20px'>{rows(ROWS[1:3])}</div>"
    f"{rows(ROWS[3:])}</div>",
    "reversed": f"<div role=table>{rows(ROWS[:1])}<div style='display:flex;flex-direction:column-reverse'>"
    f"{rows(ROWS[:0:-1])}</div></div>",
    "no corner": f"<div role=grid><div style=margin-left:90px>{rows(ROWS[:1], slice(1, 3))}</div>{rows(ROWS[1:])}</div>",
    "plain": f"<div>{rows(ROWS[:1], roles=False)}<div>{rows(ROWS[1:], roles=False)}</div></div>",
    "CSS grid": "<div style='display:grid;grid-template-columns:repeat(3,90px)'>"
    + "".join(f"<div class={'top' if row is ROWS[0] else 'x'}>{cell}</div>" for row in ROWS for cell in row)
    + "</div>",
    "table": f"<table>{table(ROWS)}</table>",
    "canvas": f"<canvas><table role=grid>{table(ROWS)}</table></canvas>",
}
TILES = {"tiles": f"<div>{rows(ROWS[1:], roles=False)}</div>"}


@pytest.fixture(scope="module")
def drawn(loopback_chromium):
    pages = json.dumps({name: STYLE + html for name, html in (GRIDS | TILES).items()})
    command = [sys.executable, "-c", READ, loopback_chromium]
    return json.loads(subprocess.check_output(command, input=pages, text=True, timeout=120))


def cells(lines):
    return [[cell.strip() for cell in line.split("|")] for line in lines]


@pytest.mark.parametrize("name", GRIDS)
def test_the_content_and_the_view_have_the_drawn_rows(drawn, name):
    html, overview = drawn[name]
    assert cells(line[1:-1] for line in markdown(html).split("\n") if "---" not in line) == ROWS
    assert cells(line.text for line in read_overview(overview, 1, "", str).lines) == ROWS


def test_tiles_with_no_header_are_no_table(drawn):
    assert "|" not in markdown(drawn["tiles"][0])
