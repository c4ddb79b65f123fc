"""Headings, hyphens, notes and margins, as papers and reports set them."""

import re

import pytest

from aget.documents.converters.pdf import convert
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.jobs.content import ContentOptions
from support.pdf import build, lines, text

PROSE = ["Hedges shelter more beetles than open field margins do, and", "few studies have followed them."]
RUNNING = [f"and the sentence runs on to line {word} of the manuscript" for word in "abcdefghijkl"]


def read(*pages):
    return convert(Source("", "", input_types.PDF, build(*pages)), ContentOptions())


def blocks(*pages):
    return read(*pages).content.split("\n\n")[1:]


def headings(*pages):
    return re.findall(r"(?m)^#+ .*", read(*pages).content)


def sections(*titles, **style):
    return "".join(
        text(72, 700 - 70 * index, title, **style) + lines(72, 682 - 70 * index, *PROSE)
        for index, title in enumerate(titles)
    )


def test_headings_in_the_type_of_the_body_rank_by_their_numbers():
    page = sections("I. INTRODUCTION", "A. Sensors", "2.1 Traps", "REFERENCES", "A short line")
    assert headings(page) == ["# I. INTRODUCTION", "## A. Sensors", "## 2.1 Traps", "# REFERENCES"]


@pytest.mark.parametrize("style", [{"font": "bold"}, {"size": 14}])
def test_captions_are_no_headings(style):
    page = sections("Figure 3.1: Traps", "TABLE IV", "Fig. 2 Sites", "Table manners", "Steps:", **style)
    assert headings(page) == ["# Table manners", "# Steps:"]


def test_a_stamp_and_the_authors_are_no_headings():
    stamp = f"q 0 1 -1 0 30 200 cm {text(0, 0, 'arXiv:0709.4466v1', 20)} Q\n"
    title = text(72, 770, "Beetles", 20) + text(72, 748, "in managed hedgerows of the north", 20)
    page = stamp + title + text(72, 725, "Ann Lee, Bo Wu and Cy Roe", 12) + sections("I. AIMS")
    assert headings(page) == ["# Beetles in managed hedgerows of the north", "## I. AIMS"]
    assert "arXiv:0709.4466v1" in blocks(page)


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("Power is low in a low-", "power mode.", "low-power"),
        ("A data base or database, a data-", "base.", "a database."),
        ("It was never mass-pro-", "duced.", "mass-produced"),
        ("The art is state-of-the-", "art.", "state-of-the-art"),
        ("It is in the form to in-", "form.", "inform."),
        ("Give the child only 5-", "10 drops.", "5-10 drops"),
    ],
)
def test_the_words_of_the_document_decide_a_hyphen(first, second, joined):
    assert joined in read(lines(72, 700, first, second)).content


@pytest.mark.parametrize("x", [40, 400])
def test_line_numbers_leave_the_sentences(x):
    document = read(lines(72, 700, *RUNNING) + lines(x, 700, *map(str, range(31, 43))))
    assert document.content.endswith("\n\n" + " ".join(RUNNING))
    assert document.omitted[0].markdown == " ".join(map(str, range(31, 43)))


def test_the_numbers_of_rows_and_paragraphs_stay():
    rows = lines(72, 700, *[line.capitalize() for line in RUNNING]) + lines(40, 700, *map(str, range(1, 13)))
    paragraphs = lines(72, 700, *RUNNING) + "".join(text(40, 700 - 24 * n, str(n + 1)) for n in range(6))
    assert read(rows).omitted == read(paragraphs).omitted == []


@pytest.mark.parametrize(
    ("top", "taken"),
    [
        (text(72, 750, "74", 9) + text(400, 750, "Hedges", 9), "74 Hedges"),
        (text(72, 750, "Hedges | 74", 8), "Hedges | 74"),
        (text(72, 750, "Page 2 of 9"), "Page 2 of 9"),
        (text(72, 750, "A first line", 9), None),
        (text(72, 750, "Invoice") + text(400, 750, "74"), None),
        (text(72, 750, "2", 24), None),
    ],
)
def test_a_single_page_loses_only_a_line_with_its_number(top, taken):
    document = read(top + lines(72, 700, *RUNNING))
    assert [part.markdown.replace("\\", "") for part in document.omitted] == [taken] * bool(taken)
    assert len(document.content.split("\n\n")) == 3 - bool(taken)


def test_a_footnote_does_not_split_a_sentence_between_columns():
    page = lines(40, 700, *RUNNING[:4]) + text(40, 645, "See the map.", 8) + lines(320, 700, *RUNNING[4:])
    assert blocks(page) == [" ".join(RUNNING), "See the map."]


def test_a_drop_capital_joins_its_word():
    page = text(72, 688, "H", 30) + lines(96, 700, PROSE[0][1:], PROSE[1])
    assert blocks(page) == [" ".join(PROSE)]


def test_a_high_superscript_stays_in_its_line():
    page = text(72, 700, "Up to 10") + text(110, 705.4, "6", 7) + text(117, 700, "cells")
    assert blocks(page) == ["Up to 10^6 cells"]


def test_a_heading_without_a_number_ranks_with_the_numbered_ones():
    assert headings(sections("2.1 Traps", "Sites", "2.1.1 Bait", font="bold")) == [
        "# 2.1 Traps",
        "# Sites",
        "## 2.1.1 Bait",
    ]


def test_lettered_entries_begin_paragraphs():
    entries = ["a. The field of view shrinks", "b. The field becomes darker", "c. The image grows"]
    assert blocks(lines(72, 700, *entries)) == entries
