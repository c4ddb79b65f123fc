import pytest

from aget import terminal
from aget.extraction import charsets, input_types

QUOTING = '<div align="center">Logo</div>\n\n# Café\n\nOld pages have `<meta charset="iso-8859-1">`.\n'


@pytest.mark.parametrize("content_type", ["text/markdown", "text/plain", None])
def test_markdown_is_not_decoded_by_a_charset_that_it_quotes(content_type):
    assert charsets.decode(content_type, QUOTING.encode()) == QUOTING


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (QUOTING, input_types.TEXT),
        ("<!-- c -->\n# Tool\n", input_types.TEXT),
        (f"<p>{'<img src=badge.svg>' * 100}</p>\r\n\r\n## Use", input_types.TEXT),
        ("<div><pre>\n# a comment\n</pre></div>", input_types.HTML),
        ("<!-- c --><html><body>\n\n# 1 in sales", input_types.HTML),
    ],
)
def test_markdown_that_starts_with_a_tag_is_known_without_a_type(text, kind):
    assert input_types.recognise(None, text.encode()) is kind


def test_a_guess_gives_no_control_characters():
    text = "miasto;liczba\nŁódź;1\nKraków;2\n"
    assert charsets.decode("text/csv", text.encode("cp1250")) == text


def test_a_lone_carriage_return_ends_its_line():
    assert terminal.harmless("a,b\r1,2\r\n3,4\r\r\n") == "a,b\n1,2\r\n3,4\r\n"
