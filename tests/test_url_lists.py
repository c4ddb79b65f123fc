import pytest

from aget.documents import url_lists
from aget.errors import AgetError
from support.office import docx, opendocument, paragraph, run

A, B = "https://example.com/a", "https://example.com/b?x=1"


def read(text, name="the list", encoding="utf-8"):
    return url_lists.read(text.encode(encoding), name)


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
        f'["{A}", "{B}"]',
        f'[\n "{A}",\n "{B}",\n]',
        f"['{A}', '{B}']",
        f'[{{"title": "Node.js", "page": {{"href": "{A}"}}}}, {{"page": {{"href": "{B}"}}}}]',
        f'{{"count": 2, "tags": ["x"], "urls": ["{A}", "{B}"]}}',
        f'{{"url": "{A}"}}\n{{"url": "{B}"}}',
        f"{A},\n{B}",
        f"{A};\n{B};",
        f"{A} {B}",
        f"{A} | Home\n{B} | Next",
        f"name,url\nHome,{A} (old)\nNext,{B}",
        f"{A}, {B}",
        f"{A} - the start, in short\n{B} (old)",
        f"Home: {A}\nThen see {B}.",
        f"•{A}\n• {B} the next",
        f"- [{A}]({A}) and {B}",
        f"#,url\n#1,{A}\n#2,{B}",
        f'title,url\n"Weird Al,{A}\nNext,{B}',
        f"Exported,2024-03-01,\nn,name,url\n1,Home,{A}\n2,Next,{B}",
        f"“{A}”\n({B})",
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p><DT><H3>Work</H3><DT><A HREF="{A}" ICON_URI="{B}">A</A>'
        f'<DT><A HREF="place:sort=8">Recent</A><DT><A HREF="{B}">B</A></DL>',
    ],
)
def test_a_list_gives_its_pages_however_it_is_kept(text):
    assert read(text) == [A, B]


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
    assert read("\n".join(lines)) == lines


def test_a_quoted_url_keeps_its_commas_and_a_row_without_one_is_kept_to_fail():
    text = f'name,url\nMap,"{A}/1,2"\nLost,\nShort,example.org/c'
    assert read(text) == [f"{A}/1,2", "Lost", "example.org/c"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"old,new\n{A},{B}", "Columns 1 and 2"),
        (f"{A},{B}", "Columns 1 and 2"),
        (f"url,title\n{A}/1,2,Map", "unclear where the URL"),
        (f"{A},12\n{B},7", "unclear where the URL ends in 'https://example.com/a,12'"),
        (f"{B}\n{A}/New York", "New York"),
        (f'[{{"url": "{A}", "image": "{B}"}}]', "/image and /url"),
    ],
)
def test_an_unclear_table_is_refused(text, cause):
    with pytest.raises(AgetError, match=cause):
        read(text)


def test_a_note_on_one_line_does_not_cut_the_url_of_another():
    assert read(f"{A}, the start\n{B},2") == [A, f"{B},2"]


def test_a_csv_file_needs_no_header():
    assert read(f"{A},12\n{B},7", "urls.csv") == [A, B]
    with pytest.raises(AgetError, match=r"unclear.*@51"):
        read(f"{A}/@51.5,-0.1\n{A}/@48.8,2.3", "urls.csv")


def test_a_record_without_a_url_is_kept_to_fail():
    assert read(f'[{{"url": "{A}"}}, {{"url": null}}]') == [A, '{"url":null}']


def test_a_windows_encoding_is_guessed_for_notes_but_not_for_urls():
    assert read(f"Name,URL\r\nCafé,{A}\r\nŒuf,{B}\r\n", encoding="cp1252") == [A, B]
    with pytest.raises(AgetError, match=r"not UTF-8.*example\.com/a/caf"):
        read(f"{A}/café", encoding="cp1252")


def test_a_workbook_gives_the_urls_of_each_sheet_as_text_or_as_links():
    link = f'<text:a xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="{B}">Next</text:a>'
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    sheets = [[["name", "url"], ["Home", f"{A},1"]], [["Notes"]], [["Page"], [link]]]
    written = (
        "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        for rows in sheets
    )
    data = opendocument(
        "spreadsheet", "".join(f'<table:table table:name="S">{rows}</table:table>' for rows in written)
    )
    assert url_lists.read(data, "urls.ods") == [f"{A},1", B]


def test_another_office_file_is_no_list():
    with pytest.raises(AgetError, match="neither text nor a whole workbook"):
        url_lists.read(docx(paragraph(run(A))), "urls.docx")
