"""Finds a package that is installed for a project. It asks no registry, and runs no installed code."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Literal, NamedTuple

from aget.errors import usage_error
from aget.jobs import inputs
from aget.library.manuals import ManualAddress, candidates

_PYTHON_NAME = re.compile(r"[a-z\d][\w.-]*", re.IGNORECASE)
_NPM_NAME = re.compile(r"(@[\w-][\w.-]*/)?[\w-][\w.-]*")
_PROSE_ENDINGS = (".md", ".markdown", ".mdx", ".rst", ".txt")
_PROSE_NAME = re.compile(
    r"readme|change(s|_?log)|history|news|release[-_]?notes|upgrad|migrat", re.IGNORECASE
)
_NOT_DOCUMENTATION = re.compile(
    r"licen[sc]e|copying|notice|third.?party|authors|contribut|code.of.conduct|security\.|"
    r"(_?vendor(ed)?|tests?|testdata|fixtures|templates?)$|\.",
    re.IGNORECASE,
)
_DOCS_FOLDERS = {"doc", "docs", "documentation", "guide", "guides", "manual"}
_TYPE_ENDINGS = (".pyi", ".d.ts")
# With -I and -S, Python reads no .pth file and nothing of the current folder.
_ASK_PYTHON = (
    "import json, site, sys; "
    "print(json.dumps([sys.executable, site.getusersitepackages()] + site.getsitepackages()))"
)
_PYTHON_SECONDS = 20


class InstalledPackage(NamedTuple):
    name: str
    version: str
    ecosystem: Literal["python", "npm"]
    folder: Path
    """Every file lies below it."""
    files: tuple[Path, ...]
    """What ships with the package and documents it."""
    description: str
    """The README that a Python package keeps in its metadata, or else the package's summary."""
    addresses: tuple[ManualAddress, ...]
    """Where its manual may be, best first. They are guesses from untrusted text."""


def find(name: str, project_folder: Path) -> InstalledPackage | None:
    """`python:NAME` and `npm:NAME` look in one ecosystem only."""
    folders = [start := project_folder.resolve(), *start.parents]
    ecosystem, _, bare = name.rpartition(":")
    python = _python_package(bare, folders) if ecosystem in ("", "python") else None
    npm = _npm_package(bare, folders) if ecosystem in ("", "npm") else None
    if python and npm:
        raise usage_error(
            f"{name} is installed both for Python ({python.version}) and from npm ({npm.version}).",
            f"Write python:{name} or npm:{name}.",
        )
    return python or npm


def _python_package(name: str, folders: list[Path]) -> InstalledPackage | None:
    if not _PYTHON_NAME.fullmatch(name):
        return None
    found = metadata.distributions(name=name, path=[str(each) for each in _site_folders(folders)])
    # An interrupted upgrade leaves a folder with no metadata.
    package = next((each for each in found if each.read_text("METADATA") or each.read_text("PKG-INFO")), None)
    if package is None:
        return None
    fields = package.metadata.json
    version, folder = str(fields.get("version", "")), Path(str(package.locate_file("")))
    links = [
        (label, url.strip())
        for label, _, url in (line.partition(",") for line in fields.get("project_url", ()))
    ]
    description = str(fields.get("description") or fields.get("summary", ""))
    addresses = candidates(
        [*links, ("homepage", str(fields.get("home_page", "")))], description, name, version
    )
    shipped = (Path(each) for each in package.files or () if not each.parts[0].endswith(".egg-info"))
    files = _documentation(folder, shipped, top_depth=2)
    return InstalledPackage(
        str(fields.get("name", name)), version, "python", folder, files, description, addresses
    )


def _site_folders(folders: list[Path]) -> list[Path]:
    # Conda activates its base environment in every shell, so that one says nothing of the project.
    is_base = os.environ.get("CONDA_DEFAULT_ENV") == "base"
    if active := os.environ.get("VIRTUAL_ENV") or (not is_base and os.environ.get("CONDA_PREFIX")):
        return _folders_of_environment(Path(active))
    for environment in (folder / name for folder in folders for name in (".venv", "venv")):
        if found := _folders_of_environment(environment):
            return found
    return _folders_of_python_on_path()


def _folders_of_environment(prefix: Path) -> list[Path]:
    found = [*prefix.glob("lib*/py*/site-packages"), *prefix.glob("Lib/site-packages")]
    if found and (prefix / "pyvenv.cfg").is_file():
        lines = (line.partition("=") for line in inputs.read_text(prefix / "pyvenv.cfg").splitlines())
        settings = {key.strip(): value.strip() for key, _, value in lines}
        if settings.get("include-system-site-packages") == "true" and "home" in settings:
            base, python = Path(settings["home"]).parent, found[0].parent.name
            found += [*base.glob(f"lib*/{python}/site-packages"), *base.glob("lib/python3/dist-packages")]
    return found


def _folders_of_python_on_path() -> list[Path]:
    """The program is asked, since it may be a version manager's script."""
    path = os.pathsep.join(each for each in os.get_exec_path() if _may_hold_projects_python(Path(each)))
    if not (python := shutil.which("python", path=path) or shutil.which("python3", path=path)):
        return []
    try:
        command = [python, "-I", "-S", "-c", _ASK_PYTHON]
        reply = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_PYTHON_SECONDS
        )
        program, *folders = map(Path, json.loads(reply))
    except (OSError, subprocess.SubprocessError, ValueError):
        return []
    prefix = program.parent.parent
    return _folders_of_environment(prefix) if (prefix / "pyvenv.cfg").is_file() else folders


def _may_hold_projects_python(folder: Path) -> bool:
    is_of_a_tool = any((folder.parent / mark).exists() for mark in ("pipx_metadata.json", "uv-receipt.toml"))
    return folder.is_absolute() and not is_of_a_tool


def _npm_package(name: str, folders: list[Path]) -> InstalledPackage | None:
    if not _NPM_NAME.fullmatch(name):
        return None
    manifests = (folder / "node_modules" / name / "package.json" for folder in folders)
    if not (manifest := next(filter(Path.is_file, manifests), None)):
        return None
    try:
        fields = {key: value for key, value in json.loads(inputs.read_text(manifest)).items() if value}
    except (ValueError, AttributeError):
        raise usage_error(f"{manifest} is damaged.", f"Install {name} again.") from None
    folder, version = manifest.parent.resolve(), str(fields.get("version", ""))
    files = _documentation(folder, _own_files(folder), top_depth=1)
    readme = next((each for each in files if each.parent == folder and each.stem.lower() == "readme"), None)
    links = [(label, str(fields.get(label, ""))) for label in ("documentation", "homepage")]
    addresses = candidates(links, readme.read_text("utf-8", "replace") if readme else "", name, version)
    return InstalledPackage(
        name, version, "npm", folder, files, str(fields.get("description", "")), addresses
    )


def _own_files(folder: Path) -> Iterable[Path]:
    for parent, children, names in os.walk(folder):
        children[:] = [child for child in children if child != "node_modules"]
        yield from (Path(parent, name).relative_to(folder) for name in names)


def _documentation(folder: Path, shipped: Iterable[Path], top_depth: int) -> tuple[Path, ...]:
    """Types stand in for a manual when the package ships no more than a README and a changelog."""
    front, manual, types = [], [], []
    for file in sorted(shipped):
        ending, is_in_docs = file.suffix.lower(), not _DOCS_FOLDERS.isdisjoint(file.parts[:-1])
        is_at_top = len(file.parts) <= top_depth
        if file.name.endswith(_TYPE_ENDINGS):
            if not any(
                part.startswith(("test", "_vendor", "vendor")) for part in file.parts[top_depth - 1 : -1]
            ):
                types.append(file)
        elif any(map(_NOT_DOCUMENTATION.match, file.parts[top_depth - 1 :])):
            continue
        elif _PROSE_NAME.match(file.name) and ending in ("", *_PROSE_ENDINGS):
            front.append(file)
        elif is_in_docs and ending in (*_PROSE_ENDINGS, ".html", ".pdf"):
            manual.append(file)
        elif ending in (".md", ".mdx", ".rst") or (is_at_top and file.name.startswith("llms")):
            front.append(file)
    # A package's list of files, or a link in it, may name any file of this computer.
    root = folder.resolve()
    paths = (folder / file for file in (*front, *(manual or types)))
    return tuple(path for path in paths if path.is_file() and path.resolve().is_relative_to(root))
