import re
import runpy

import pytest

from support.cli import ROOT

GENERATED = runpy.run_path(str(ROOT / "scripts/generate.py"))["FILES"]
README = ROOT / "README.md"
PAGES = sorted(ROOT.glob("docs/*.md"))


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text() == GENERATED[name](), "Run scripts/generate.py."


def without_code_blocks(page):
    return re.sub(r"^(`{3,}).*?^\1$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    return re.findall(r"\]\((?!http)([^)]+)\)", re.sub(r"`[^`\n]*`", "", without_code_blocks(page)))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_to_a_page_and_its_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_a_link_to_a_missing_heading_is_found():
    assert leads_somewhere(README, "docs/crawling.md#robotstxt")
    assert not leads_somewhere(README, "docs/crawling.md#aget-crawl")  # A heading in a transcript.
    assert not leads_somewhere(README, "#no-such-heading")


def test_the_readme_lists_every_page():
    listed = {(ROOT / link.partition("#")[0]) for link in links(README)}
    assert [page.name for page in PAGES if page not in listed] == []


def test_pages_that_the_code_names_exist():
    folders = (
        "aget",
        "spiders",
        "middlewares",
        "pipelines",
        "benchmarks",
        "training",
        "scripts",
        "skills",
        "examples",
    )
    files = [
        file
        for folder in folders
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".json", ".md")
    ]
    named = {
        link
        for file in [*files, ROOT / "docs/get.1"]
        for link in re.findall(r"(?<![\w/])docs/[a-z-]+\.md(?:#[\w-]+)?", file.read_text())
    }
    assert "docs/errors.md" in named
    assert [link for link in named if not leads_somewhere(README, link)] == []
