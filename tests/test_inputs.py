import pytest

from aget.documents import url_lists
from aget.errors import AgetError
from aget.jobs import inputs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_url_lists_as_editors_save_them(tmp_path, encoding, newline):
    path = tmp_path / "urls.txt"
    path.write_text(newline.join(["http://h/é", "", "  # note", " http://h/b#c\t"]), encoding, newline="")
    assert url_lists.read(path.read_bytes(), "the list") == ["http://h/é", "http://h/b#c"]


def test_an_unknown_encoding_is_named_not_guessed():
    with pytest.raises(AgetError, match=r"Line 2 of urls\.txt is not UTF-8"):
        inputs.decode("a\né".encode("cp1252"), "urls.txt")


def test_file_inputs_are_literal_paths_or_proper_urls(tmp_path):
    path = tmp_path / "100% #1.html"
    path.touch()
    assert inputs.local_path(f"file://{path}") == inputs.local_path(path.as_uri()) == path
