"""Small model-written pages, each with what must survive the whole extractor."""

import json
from pathlib import Path

import pytest

from support.markdown import read, render, words

CASES = json.loads(Path(__file__).with_name("fidelity.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_rendered_markdown_says_what_the_page_said(case):
    content = read(case["html"]).content
    page = render(content)
    for selector, text in case["expect"]:
        found = page.cssselect(selector)
        texts = [e.text_content() if e.xpath("ancestor-or-self::pre") else words(e) for e in found]
        assert any(text in held for held in texts), (selector, text, content)
    assert [text for text in case.get("absent", []) if text in content] == []
    assert [text for text in case.get("raw", []) if text not in content] == []
