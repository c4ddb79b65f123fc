"""The rules of docs/architecture.md."""

import ast
import graphlib
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions

import pytest

from support.cli import ROOT
from support.site import page

COMPONENTS = ("spiders", "middlewares", "pipelines")
# Lowest first. A part imports only from earlier lines, and never from its neighbours on its own line.
LAYERS = """
    steps schemas skills
    errors
    limits envelope terminal
    urls settings workers
    jobs network
    extraction
    html
    documents
    items
    store
    sessions reading ask
    crawling
    outputs browser
    engine
    spiders middlewares pipelines
    launch
    library
    logins api resident
    integrations mcp
    cli
    __main__
"""
RANKS = {part: rank for rank, line in enumerate(LAYERS.splitlines()) for part in line.split()}
NO_SCRAPY = (
    "jobs",
    "network",
    "extraction",
    "store",
    "sessions",
    "reading",
    "html",
    "documents",
    "mcp",
    "ask",
    "crawling",
    "outputs",
    "library",
    "cli",
    "integrations",
)
NO_NETWORK = ("socket", "ssl", "http.client", "urllib.request", "playwright", "pycurl")


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(parts if parts[0] == "aget" else ("aget", *parts)).removesuffix(".__init__")


TREES = {
    module_name(path): ast.parse(path.read_text())
    for folder in ("aget", *COMPONENTS)
    for path in (ROOT / folder).rglob("*.py")
}


def imports(module):
    """At any depth, so that an import inside a function counts too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = f"{module.rpartition('.')[0]}.{node.module}" if node.level else node.module
            yield from (name if (name := f"{source}.{a.name}") in TREES else source for a in node.names)


# The package itself only loads the API, when that is asked for.
EDGES = [(module, imported) for module in TREES if module != "aget" for imported in imports(module)]


def part_of(module):
    return module.split(".")[1]


def test_layers_point_one_way():
    own = [(a, b) for a, b in EDGES if b.startswith("aget.") and part_of(a) != part_of(b)]
    assert len(own) > 100
    assert [f"{a} imports {b}" for a, b in own if RANKS[part_of(a)] <= RANKS[part_of(b)]] == []


def test_there_is_no_import_cycle():
    sorter = graphlib.TopologicalSorter()
    for module, imported in EDGES:
        sorter.add(module, imported)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


@pytest.mark.parametrize(
    ("parts", "forbidden"),
    [
        (NO_SCRAPY, ("scrapy", "twisted")),
        (["extraction", "html", "documents"], NO_NETWORK),
        (set(RANKS) - {"cli", "ask"}, ["click"]),
    ],
)
def test_no_forbidden_import(parts, forbidden):
    prefixes = tuple(f"{name}." for name in forbidden)
    assert [
        f"{a} imports {b}" for a, b in EDGES if part_of(a) in parts and f"{b}.".startswith(prefixes)
    ] == []


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        group
        for name, group in project["optional-dependencies"].items()
        if name not in ("test", "bench", "train")
    ]
    plain = lambda name: re.sub(r"[-_.]", "-", re.match(r"[\w.-]+", name)[0]).lower()  # noqa: E731
    declared = {plain(line) for group in (project["dependencies"], *extras) for line in group}
    libraries = {name.partition(".")[0] for _, name in EDGES} - {
        *sys.stdlib_module_names,
        "aget",
        "compression",
    }
    owners = packages_distributions()
    assert [name for name in libraries if declared.isdisjoint(map(plain, owners.get(name, [name])))] == []


def test_at_most_ten_modules_lie_loose():
    assert len(list(ROOT.glob("aget/*.py"))) <= 10


def test_a_class_name_has_one_meaning():
    names = Counter(
        n.name.lstrip("_") for tree in TREES.values() for n in tree.body if isinstance(n, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_extraction_failed_is_never_raised_without_a_reason():
    calls = [
        (m, n) for m, tree in TREES.items() for n in ast.walk(tree) if isinstance(n, ast.Call) and n.args
    ]
    assert [module for module, call in calls if ast.unparse(call.args[0]) == "Code.EXTRACTION_FAILED"] == []


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "get {url}",
        "map {url}",
        "map --artifact last",
        "read last --outline",
        "search --manifest docs --query home",
        "extract --artifact last --field headings",
        "artifacts list",
        "session list",
    ],
)
def test_a_command_that_needs_no_request_never_loads_scrapy(aget, site, tmp_path, command):
    site["/"] = page("Home")
    aget(*(["batch", site(), "--output-dir", "docs"] if "docs" in command else ["get", site()]), cwd=tmp_path)
    words = command.format(url=site()).split()
    loaded = re.findall(r"\| +(\w+)", aget(*words, env={"PYTHONPROFILEIMPORTTIME": "1"}, cwd=tmp_path).stderr)
    assert {"click", "scrapy", "playwright"} & set(loaded) == {"click"}


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "aget").rglob("*.py")}
    assert set(listed) == folders | {f"aget.{name}" for name in (*COMPONENTS, "skills")}
