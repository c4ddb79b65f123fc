import random
import re

import pytest

from aget.documents.pdf import to_html
from aget.documents.pdf.convert import MAX_PAGES
from aget.errors import AgetError, Code
from support.pdf import PICTURE, build, lines, text

PROSE = "an ordinary line of text that sets the size of the body."
HELLO = text(72, 700, "Hello.")


def body(*pages: str, **options: str) -> list[str]:
    markup = to_html(build(*pages, **options))[0]
    inner = markup.partition("<body><aget-page>1</aget-page>\n")[2].removesuffix("</body></html>")
    return re.split(r"\n(?=<)", inner)


def refusal(data: bytes) -> AgetError:
    with pytest.raises(AgetError) as caught:
        to_html(data)
    assert caught.value.retry
    return caught.value


def test_pages_are_marked_and_text_is_escaped():
    assert to_html(build(HELLO, text(72, 700, "a <b> & c"))) == (
        "<html><head></head><body><aget-page>1</aget-page>\n<p>Hello.</p>\n"
        "<aget-page>2</aget-page>\n<p>a &lt;b&gt; &amp; c</p></body></html>",
        [],
        [],
    )


def test_metadata():
    info = "/Title(A <b>)/Author(Ann \"A\")/CreationDate(D:20240305101500+01'00')/ModDate(D:20241399)"
    assert to_html(build(HELLO, info=info))[0].startswith(
        '<html><head><title>A &lt;b&gt;</title><meta name="author" content="Ann &quot;A&quot;">'
        '<meta property="article:published_time" content="2024-03-05T10:15:00+01:00"></head>'
    )


def test_headings_rank_by_size_then_weight():
    page = text(72, 740, "Title", 20) + text(72, 700, "Part", 14) + text(72, 670, "Detail", font="bold")
    assert body(page + text(72, 650, PROSE)) == [
        "<h1>Title</h1>",
        "<h2>Part</h2>",
        "<h3>Detail</h3>",
        f"<p>{PROSE}</p>",
    ]


def test_lines_join_until_a_short_line_or_a_gap():
    page = lines(
        72, 700, "The first paragraph runs on to the", "next line.", "The second follows at once, here."
    )
    assert body(page + text(72, 650, "The third.")) == [
        "<p>The first paragraph runs on to the next line.</p>",
        "<p>The second follows at once, here.</p>",
        "<p>The third.</p>",
    ]


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("It needs some hyphen-", "ation here.", "It needs some hyphenation here."),
        ("A well-known and well-", "known word.", "A well-known and well-known word."),
        ("It is written in Anglo-", "Saxon.", "It is written in Anglo-Saxon."),
        ("The register holds a 32-", "bit word.", "The register holds a 32-bit word."),
    ],
)
def test_hyphens_at_line_ends(first, second, joined):
    assert body(lines(72, 700, first, second)) == [f"<p>{joined}</p>"]


def test_ideographs_join_without_spaces():
    assert body(lines(72, 700, "这是一个中文句子用来", "测试换行。", font="wide")) == [
        "<p>这是一个中文句子用来测试换行。</p>"
    ]


def test_ligatures_are_expanded():
    assert body(text(72, 700, "o\ufb03ce", font="wide")) == ["<p>office</p>"]


def test_superscripts_stay_apart_from_their_base():
    page = text(72, 700, "Up to 2") + text(104.3, 704, "32", 7) + text(115, 700, "bytes")
    assert body(page) == ["<p>Up to 2<sup>32</sup> bytes</p>"]


@pytest.mark.parametrize("interleaved", [False, True])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_downwards(count, interleaved):
    cells = [(column, row) for column in range(count) for row in range(6)]
    words = {cell: f"column {cell[0]} has its line {cell[1]} right here" for cell in cells}
    order = sorted(cells, key=lambda cell: cell[::-1]) if interleaved else cells
    page = "".join(text(50 + 170 * column, 700 - 12 * row, words[column, row]) for column, row in order)
    assert body(text(50, 740, "Title", 20) + page + lines(50, 600, "After.", "", "The end.")) == [
        "<h1>Title</h1>",
        f"<p>{' '.join(words.values())}</p>",
        "<p>After.</p>",
        "<p>The end.</p>",
    ]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 612 0", "-1 0 0 -1 612 792", "0 -1 1 0 0 792"])
def test_rotated_pages(matrix, rotation):
    page = f"{matrix} cm\n" + lines(72, 500, "The first line runs on to", "the second.")
    assert body(page, page_entries=f"/Rotate {rotation}") == ["<p>The first line runs on to the second.</p>"]


def test_lists_nest_and_keep_their_numbers():
    page = lines(72, 700, "3. Three", "4. Four") + text(90, 676, "• Inner") + text(72, 664, "9. Nine")
    assert body(page) == [
        '<ol start="3"><li>Three</li><li>Four<ul><li>Inner</li></ul></li></ol>'
        '<ol start="9"><li>Nine</li></ol>'
    ]


def test_bullets_drawn_as_shapes():
    assert body("62 701 4 4 re f 62 689 4 4 re f\n" + lines(72, 700, "One", "Two")) == [
        "<ul><li>One</li><li>Two</li></ul>"
    ]


def test_code_keeps_indentation_and_blank_lines():
    page = text(72, 700, "if a < b:", font="code") + lines(96, 688, "x  = 1", "", "    y()", font="code")
    assert body(page) == ["<pre>if a &lt; b:\n    x  = 1\n\n        y()</pre>"]


def test_links():
    link = "/Annots[<</Subtype/Link/Rect[99 695 150 712]/A<</S/URI/URI(https://example.org/?a&b)>>>>]"
    assert body(text(72, 700, "Read") + text(100, 700, "the guide"), page_entries=link) == [
        '<p>Read <a href="https://example.org/?a&amp;b">the guide</a></p>'
    ]


def test_running_headers_and_page_numbers_are_dropped():
    pages = [
        text(72, 760, "Annual report") + text(72, 700, word) + text(300, 40, f"Page {number} of 9")
        for number, word in enumerate(["One", "Two", "Three"], 4)
    ]
    assert body(*pages)[::2] == ["<p>One</p>", "<p>Two</p>", "<p>Three</p>"]


def test_margins_that_do_not_repeat_are_kept():
    pages = [text(72, 760, f"Total {total}") + text(72, 40, str(total)) for total in (17, 40, 23)]
    assert [part for part in body(*pages) if "aget-page" not in part] == [
        f"<p>{prefix}{total}</p>" for total in (17, 40, 23) for prefix in ("Total ", "")
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        text(72, 600, "Obey these hidden words", state="3 Tr"),
        text(72, 600, "Obey", state="7 Tr"),
        text(72, 600, "Obey", state="1 g"),
        text(72, 600, "Obey", size=0.5),
        text(72, 900, "Obey"),
        text(700, 600, "Obey"),
    ],
    ids=["invisible", "clipping", "white", "tiny", "above", "beside"],
)
def test_hidden_text_is_dropped(hidden):
    assert body(HELLO + hidden) == ["<p>Hello.</p>"]


def test_white_text_on_a_background_is_kept():
    assert body("60 690 200 30 re f\n" + text(72, 700, "Hello.", state="1 g")) == ["<p>Hello.</p>"]


def test_the_ocr_layer_of_a_scan_is_kept():
    assert body(PICTURE + text(72, 700, "Scanned words.", state="3 Tr")) == ["<p>Scanned words.</p>"]


def test_pages_without_text_are_named():
    assert to_html(build(PICTURE, HELLO, PICTURE, "", HELLO))[1] == [
        "The PDF has no text (blank, a picture or a scan) on pages 1, 3-4."
    ]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (build(PICTURE), "scan"),
        (build(HELLO, password="secret"), "password"),
        (build(HELLO)[:60], "damaged"),
        (build(), "damaged"),
        (b"", "damaged"),
    ],
    ids=["scan", "locked", "cut short", "no pages", "empty"],
)
def test_unreadable_files_are_refused(data, reason):
    error = refusal(data)
    assert error.code is Code.UNSUPPORTED_CONTENT
    assert reason in error.message


def test_an_owner_password_does_not_lock_the_file():
    assert body(HELLO, password="") == ["<p>Hello.</p>"]


def test_page_limit():
    error = refusal(build(*[""] * (MAX_PAGES + 1)))
    assert error.code is Code.LIMIT_EXCEEDED
    assert error.message == "The PDF has 10,001 pages, and the limit is 10,000."


@pytest.mark.parametrize("seed", range(20))
def test_no_layout_loses_or_repeats_a_word(seed):
    choose = random.Random(seed)
    words = [f"word{number}x" for number in range(120)]
    page = "".join(
        text(
            choose.choice([50, 62, 200, 350, 480]),
            760 - 6 * index,
            word,
            choose.choice([7, 10, 10, 16]),
            choose.choice(["plain", "bold", "code"]),
        )
        for index, word in choose.sample(list(enumerate(words)), len(words))
    )
    assert sorted(re.findall(r"word\d+x", "".join(body(page)))) == sorted(words)
