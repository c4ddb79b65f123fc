"""Code and diffs as forges, wikis and documentation tools lay them out."""

import pytest

from support.markdown import markdown

DIFF = "```diff\n def tide():\n-    return 1\n+    return 2\n```"
LISTING = "```\ndef tide():\n\n    return 1\n```"


def rows(template, *lines):
    return "".join(template.format(*line) for line in lines)


UNIFIED = (
    (7, 7, "same", " ", "def tide():"),
    (8, "", "del", "-", "    return 1"),
    ("", 8, "add", "+", "    return 2"),
)


@pytest.mark.parametrize(
    "html",
    [
        "<table class=diff>"
        + rows("<tr class={2}><td class=num>{0}<td class=num>{1}<td>{4}", *UNIFIED)
        + "</table>",
        "<table class=diff>" + rows("<tr><th>{0}<th>{1}<td>{4}", *UNIFIED) + "</table>",
        "<table class=code>"
        + rows("<tr><td class=marker data-marker='{3}'><td><code>{4}</code>", *UNIFIED)
        + "</table>",
        "<table class=diff-table>"
        + rows(
            "<tr><td class=blob-num data-line-number={0}><td class='blob-code blob-code-{2}'>\n <span>{4}</span>\n",
            *((7, *line[1:]) for line in UNIFIED),
        )
        + "</table>",
        "<table class=diff>"
        + rows("<tr class={2}><td class=num>{0}<td class=num>{1}<td>{3}{4}", *UNIFIED)
        + "</table>",
        "<table class=diff><tr><td class=num>7<td>def tide():<td class=num>7<td>def tide():<tr><td class=num>8<td>    return 1<td class=num>8<td>    return 2</table>",
        "<div class=diff>"
        + rows(
            "<div class='diff-line {2}'><div class=line-num>{0}</div><div class=line-num>{1}</div><div>{4}</div></div>",
            *UNIFIED,
        )
        + "</div>",
        "<pre class=language-py><code>"
        + rows("<span class='line {2}'>{4}</span>\n", *UNIFIED)
        + "</code></pre>",
        "<pre>def tide():\n<del>    return 1</del>\n<ins>    return 2</ins></pre>",
    ],
    ids=[
        "classes",
        "numbers",
        "attributes",
        "cell-classes",
        "signs-twice",
        "two-columns",
        "divs",
        "line-spans",
        "ins-del",
    ],
)
def test_a_diff_gets_its_signs(html):
    assert markdown(html) == DIFF


def test_two_columns_list_old_lines_before_new_ones():
    html = (
        "<table class=diff><tr><td class=num>1<td>a<td class=num>1<td>c<tr><td class=num>2<td>b<td class=num>2<td>d"
        "<tr><td class=num><td><td class=num>3<td>e</table>"
    )
    assert markdown(html) == "```diff\n-a\n-b\n+c\n+d\n+e\n```"


def test_a_comment_on_a_line_stands_between_two_fences():
    html = (
        "<table class=diff><tr class=add><td class=num>1<td>x = 1<tr><td colspan=2 class=comments><p>Why one?</p>"
        "<tr class=add><td class=num>2<td>y = 2</table>"
    )
    assert markdown(html) == "```diff\n+x = 1\n```\n\nWhy one?\n\n```diff\n+y = 2\n```"


LINES = ((1, "def tide():"), (2, ""), (3, "    return 1"))


@pytest.mark.parametrize(
    "html",
    [
        "<table>"
        + rows(
            "<tr><td class=lines-num><span data-line-number={0}></span><td class=lines-code><code>{1}\n</code>",
            *LINES,
        )
        + "</table>",
        "<table class=code><tr><th>Line<th>"
        + rows("<tr><th><a href=#L{0}>{0}</a><td>{1}", *LINES)
        + "</table>",
        "<table>" + rows("<tr><td>{0}<td><code>{1}</code>", *LINES) + "</table>",
        "<div>" + rows("<div class=code-line>{1}</div>", *LINES) + "</div>",
    ],
    ids=["attributes", "header-cells", "bare", "divs"],
)
def test_a_listing_keeps_its_indentation_and_loses_its_numbers(html):
    assert markdown(html) == LISTING


@pytest.mark.parametrize(
    "html",
    [
        "<table class=codes><tr><th>Rank<th>Code<tr><td>1<td class=code>SE<tr><td>2<td class=code>NO</table>",
        "<table class=goal-diff><tr><td>Rovers<td>+3<tr><td>United<td>-2</table>",
        "<table><tr><td>1<td><code>EPERM</code><tr><td>2<td><code>ENOENT</code></table>",
    ],
)
def test_a_table_of_data_stays_a_table(html):
    assert markdown(html).startswith("|")


def test_a_mark_inside_a_line_is_no_diff():
    assert markdown("<pre>x = <del>1</del></pre>") == "```\nx = 1\n```"


def test_the_lines_that_a_coverage_report_shows_as_missed_are_named():
    lines = [("run", "def f(x):"), ("run", "    if x:"), ("mis", "        return 1")]
    rows = "".join(
        f"<p class={state}><span class=n>{number}</span><span>{code}</span></p>"
        for number, (state, code) in enumerate(lines, 1)
    )
    content = markdown(f"<style>p{{white-space:pre;font-family:monospace}}.n{{float:left}}</style>{rows}")
    assert content == "```\ndef f(x):\n    if x:\n        return 1\n```\n\nLines marked as missed: 3"


def test_the_longhand_of_white_space_keeps_lines():
    assert "one  \ntwo" in markdown("<p style='white-space-collapse:preserve'>one\ntwo</p>")
