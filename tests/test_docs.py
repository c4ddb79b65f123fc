import re
import runpy

import pytest

from support.cli import ROOT

GENERATED = runpy.run_path(str(ROOT / "scripts/generate.py"))["FILES"]


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (ROOT / name).read_text() == GENERATED[name](), "Run scripts/generate.py."


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_shows_real_output(aget):
    html, shown = re.search(
        r"\$ aget get '(raw:.*?)'\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    ).groups()
    assert aget("get", html).stdout == shown
