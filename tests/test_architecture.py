"""The import rules of docs/architecture.md."""

import ast
import tomllib

import pytest

from support.cli import ROOT
from support.site import page

COMPONENTS = ("spiders", "middlewares", "pipelines")
NO_SCRAPY = ("extraction", "store", "sessions", "query", "ask", "cli", "integrations")
NO_NETWORK = ("socket", "ssl", "http.client", "urllib.request", "playwright", "subprocess", "aget.store")


def imports(folder):
    """Each module that the folder's files import, at any depth, with the file's name."""
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (
                    (path.name, f"{'.' * node.level}{node.module or ''}.{alias.name}") for alias in node.names
                )


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        *(
            (folder, [*COMPONENTS, *(f"aget.{name}" for name in COMPONENTS), "."])
            for folder in ("aget", *COMPONENTS)
        ),
        *((f"aget/{folder}", ["scrapy", "twisted"]) for folder in NO_SCRAPY),
        *(
            (folder, ["lightgbm", "numpy", "scipy", "trafilatura", "training", "pickle", "requests", "httpx"])
            for folder in ("aget", *COMPONENTS)
        ),
        *(
            (f"aget/{folder}", ["aget.cli", "click"])
            for folder in ("api", "browser", "crawling", "query", "sessions", "store")
        ),
        ("aget/extraction", NO_NETWORK),
    ],
)
def test_no_forbidden_import(folder, forbidden):
    found = list(imports(folder))
    assert found
    assert [
        (file, name) for file, name in found if f"{name}.".startswith(tuple(f"{f}." for f in forbidden))
    ] == []


def test_commands_that_need_no_request_never_load_scrapy(aget, site, tmp_path):
    site["/"] = page("Home")
    aget("get", site())
    aget("batch", site(), "--output-dir", tmp_path / "docs")
    for command in (
        ["--help"],
        ["get", site()],
        ["map", "--artifact", "last"],
        ["read", "last", "--outline"],
        ["search", "--manifest", tmp_path / "docs", "--query", "home"],
        ["extract", "--artifact", "last", "--field", "headings"],
        ["artifacts", "list"],
        ["session", "list"],
    ):
        loaded = aget(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert ("click" in loaded, "scrapy" in loaded, "playwright" in loaded) == (True, False, False), (
            command
        )


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "aget").rglob("*.py")}
    assert set(listed) == folders | {f"aget.{name}" for name in (*COMPONENTS, "skills")}
