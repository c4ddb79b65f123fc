import pytest

from aget.errors import AgetError
from aget.jobs import url_lists

A, B = "https://example.com/a", "https://example.com/b?x=1"


@pytest.mark.parametrize(
    "text",
    [
        f"# Docs\r\n\r\n  {A}  \r\n{B}",
        f"URL\n{A}\n{B}",
        f"```text\n{A}\n{B}\n```",
        f"{A}  # the first\n{B}",
        f"{A},Home page\n{B},Next",
        f"{A}, Home\n{B}",
        f"url,title\n{A},Home\n{B},Next",
        f"Title;Page URL;Visits\nHome, sweet home;{A};1,5\nNode.js;{B};2\n;;\n",
        f"sep=;\nExport of May;;\n\nname;url;n\nHome;{A};1\nNext;{B};2",
        f"{A}\tHome\n{B}\tNext",
        f"\t{A}\n\t{B}",
        f'"url","note"\n"{A}","two\nlines, ""quoted"""\n"{B}",""',
        f"1,{A}\n2,{B}",
        f"- {A}\n* <{B}>",
        f'1. [Home, sweet home]({A}) - start here\n2. [Next]({B} "Title")',
        f"- [x] Home: {A}, read\n- [ ] `{B}`",
        f"[Home, sweet home]({A})\n[Next]({B})",
        f"| Page | Link |\n|---|:--|\n| Home, then | {A} |\n| Next | [open]({B}) |",
        f"\"{A}\",\n'{B}',",
        f"<{A}>\n[{B}]",
        f"“{A}”\n({B})",
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p><DT><H3>Work</H3><DT><A HREF="{A}" ICON_URI="{B}">A</A>'
        f'<DT><A HREF="place:sort=8">Recent</A><DT><A HREF="{B}">B</A></DL>',
    ],
)
def test_a_list_gives_its_pages_however_it_is_kept(text):
    assert url_lists.read(text, "the list") == [A, B]


@pytest.mark.parametrize(
    "lines",
    [
        [f"{A}/@51.5,-0.1,12z", f"{B}&ids=1,2"],
        [f"{A};jsessionid=1", f"{B}&f=a|b"],
        [f"{B}&urls={A},{A}"],
        [f"{A}/Report - final.pdf", f"{A}_(animal)", f"{A}#part"],
        ["raw:<p>One, two; three</p>", A],
        ["file:///notes/one, two.html", A],
        ["not an address, this", A],
    ],
)
def test_plain_lines_keep_their_meaning(lines):
    assert url_lists.read("\n".join(lines), "the list") == lines


def test_a_quoted_url_keeps_its_commas_and_a_row_without_one_is_kept_to_fail():
    text = f'name,url\nMap,"{A}/1,2"\nLost,\nShort,example.org/c'
    assert url_lists.read(text, "the list") == [f"{A}/1,2", "Lost", "example.org/c"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"old,new\n{A},{B}", "Columns 1 and 2"),
        (f"{A},{B}", "Columns 1 and 2"),
        (f"url,title\n{A}/1,2,Map", "unclear where the URL"),
    ],
)
def test_an_unclear_table_is_refused(text, cause):
    with pytest.raises(AgetError, match=cause):
        url_lists.read(text, "the list")
