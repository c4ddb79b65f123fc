"""Tables and right-to-left text."""

import re

import lxml.html
import pytest

from aget.documents.pdf import to_html
from support.pdf import build, text

STATEMENT = [
    ["Date", "Paid in", "Paid out"],
    ["1 May", "20.00", ""],
    ["2 May", "", "7.50"],
    ["3 May", "", "1.25"],
]


def grid(rows: list[list[str]], font: str = "plain") -> str:
    """Rows are 28 points high and columns 100 wide."""
    return "".join(
        text(72 + 100 * x, 700 - 28 * y - 12 * index, line, font=font)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        for index, line in enumerate(cell.splitlines())
    )


def across(*rows: int) -> str:
    return "".join(f"68 {712 - 28 * row} m 368 {712 - 28 * row} l S\n" for row in rows)


def down(column: int, top: int = 0) -> str:
    return f"{68 + 100 * column} {712 - 28 * top} m {68 + 100 * column} 600 l S\n"


def tables(*pages: str) -> list[list[list[str]]]:
    root = lxml.html.fromstring(to_html(build(*pages))[0])
    return [[[cell.text_content() for cell in row] for row in table] for table in root.iter("table")]


RULINGS = pytest.mark.parametrize(
    "rules",
    ["", across(0, 1, 4), across(1, 2, 3, 4), across(*range(5)) + "".join(map(down, range(4)))],
    ids=["none", "three rules", "under each row", "grid"],
)


@RULINGS
def test_empty_cells_keep_their_column(rules):
    assert tables(rules + grid(STATEMENT)) == [STATEMENT]


@RULINGS
def test_wrapped_cells_stay_in_their_row(rules):
    rows = [
        ["Level", "Meaning", "Hours"],
        ["High", "No job can be\ntaken", "4"],
        ["Middle", "Slow", "8"],
        ["Low", "A figure shown\nis wrong", "48"],
    ]
    assert tables(rules + grid(rows)) == [[[cell.replace("\n", " ") for cell in row] for row in rows]]


def test_a_missing_line_makes_a_heading_span():
    rules = across(*range(5)) + down(0) + down(1) + down(2, top=1) + down(3)
    markup = to_html(build(rules + grid([["", "Amount"], *STATEMENT[:3]])))[0]
    assert '<th colspan="2">Amount</th></tr><tr><th>Date</th><th>Paid in</th>' in markup


def test_a_header_repeated_on_each_page_is_kept():
    rows = [[STATEMENT[0], *([f"{day} {month}", "1.00", "2.00"] for day in (1, 2, 3))] for month in "ABC"]
    assert tables(*map(grid, rows)) == rows


@pytest.mark.parametrize(
    "page",
    [
        grid([["1.", "One"], ["2.", "Two"], ["3.", "Three"]]),
        grid([["a = 1", "b = 2"]] * 3, font="code"),
        grid([["Start . . . . . .", "1"], ["Middle . . . . . .", "5"], ["End . . . . . .", "9"]]),
        grid([["300", "6%"], ["200", "4%"], ["100", "2%"]]),
    ],
    ids=["list", "code", "contents", "axes"],
)
def test_other_aligned_text_is_no_table(page):
    assert tables(page) == []


def test_right_to_left_text_keeps_numbers_and_latin_words_forwards():
    page = text(72, 700, "םלוע New York 2025 םולש", font="wide") + text(72, 600, "ןושאר טפשמ", font="wide")
    assert re.findall("<p>(.*?)</p>", to_html(build(page))[0]) == ["שלום New York 2025 עולם", "משפט ראשון"]


def test_right_to_left_tables_begin_on_the_right():
    rows = [["ריחמ", "םש"], ["12", "חופת"], ["70", "סגא"]]
    assert tables(grid(rows, font="wide")) == [[["שם", "מחיר"], ["תפוח", "12"], ["אגס", "70"]]]


@pytest.mark.parametrize(
    "rules",
    [across(0, 4), across(*range(5)), across(*range(5)) + down(0) + down(1) + down(3)],
    ids=["two rules", "under each row", "grid"],
)
def test_a_table_that_is_yet_to_be_filled_in(rules):
    rows = [["Sample", "Mass"], ["Clay", ""], ["Silt", ""], ["Sand", ""]]
    assert tables(rules + grid(rows[:1], font="bold") + grid([[], *rows[1:]])) == [rows]


def test_rising_page_numbers_make_a_table_only_under_a_header():
    rows = [["Start", "1"], ["Middle", "5"], ["End", "9"], ["Index", "12"]]
    assert tables(grid(rows)) == []
    assert tables(grid([["Part", "Count"], *rows])) == [[["Part", "Count"], *rows]]
