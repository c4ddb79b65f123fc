import json
import os
import venv

import pytest

from aget.errors import AgetError
from aget.library.manuals import candidates
from aget.library.packages import find


@pytest.fixture(autouse=True)
def no_active_environment(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", "")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def install_python(prefix, version, files=()):
    head = f"Name: Tide.Table\nVersion: {version}\nProject-URL: Documentation, https://tide.readthedocs.io\n"
    info = f"tide_table-{version}.dist-info"
    listed = {f"{info}/METADATA": f"{head}\n# Tides\n", f"{info}/RECORD": "".join(f"{n},,\n" for n in files)}
    write(prefix / "lib/python3.12/site-packages", listed | dict.fromkeys(files, "text"))


def install_npm(folder, files=()):
    manifest = json.dumps({"version": "2.0.1", "homepage": "https://github.com/sea/tide#readme"})
    write(folder, {"package.json": manifest} | dict.fromkeys(files, "text"))


def shipped(package):
    return [file.relative_to(package.folder).as_posix() for file in package.files]


def test_a_python_package_gives_its_version_and_what_documents_it(tmp_path):
    others = ["tide/__init__.py", "tide/LICENSE.md", "tide/tests/README.md", "../../../README.md"]
    install_python(tmp_path / ".venv", "1.4.2", ["tide/CHANGES.rst", "tide/api.pyi", *others])
    package = find("tide-table", tmp_path / "src/deep")
    assert package[:3] == ("Tide.Table", "1.4.2", "python")
    assert package.description.strip() == "# Tides"
    assert shipped(package) == ["tide/CHANGES.rst", "tide/api.pyi"]
    assert package.addresses[0] == ("https://tide.readthedocs.io/en/1.4.2/", True)
    assert package.addresses[-1] == ("https://tide.readthedocs.io/", False)
    assert find("pytest", tmp_path) is None


def test_the_active_environment_comes_first_unless_it_is_condas_base(tmp_path, monkeypatch):
    for name, version in (("venv", "1"), ("conda", "2"), ("active", "3")):
        install_python(tmp_path / name, version)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "conda"))
    assert find("tide_table", tmp_path).version == "2"
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    assert find("tide_table", tmp_path).version == "1"
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert find("tide_table", tmp_path).version == "3"


def test_the_python_on_the_path_is_asked_but_not_that_of_a_tool(tmp_path, monkeypatch):
    write(tmp_path, {"tool/pipx_metadata.json": "{}", "tool/bin/python": "#!/bin/sh\nexit 1"})
    write(tmp_path, {"json.py": "raise SystemExit(1)"})
    (tmp_path / "tool/bin/python").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}/tool/bin{os.pathsep}{tmp_path}/elsewhere/bin")
    venv.create(tmp_path / "elsewhere", symlinks=True)
    install_python(tmp_path / "elsewhere", "4")
    assert find("tide-table", tmp_path).version == "4"


def test_a_scoped_npm_package_is_found_above_and_through_a_link(tmp_path):
    real = tmp_path / "node_modules/.pnpm/tide@2.0.1/node_modules/@sea/tide"
    install_npm(real, ["README.md", "docs/use.html", "index.d.ts", "node_modules/other/README.md"])
    write(tmp_path, {"private.md": "secret"})
    (real / "docs/leak.md").symlink_to(tmp_path / "private.md")
    (tmp_path / "node_modules/@sea").mkdir()
    (tmp_path / "node_modules/@sea/tide").symlink_to(real)
    package = find("@sea/tide", tmp_path / "apps/web")
    assert (package.version, package.ecosystem, package.addresses) == ("2.0.1", "npm", ())
    assert shipped(package) == ["README.md", "docs/use.html"]
    assert [find(name, tmp_path) for name in ("", "..", "@sea/../@sea/tide", "https://a.test")] == [None] * 4


def test_a_name_of_both_ecosystems_needs_a_choice(tmp_path):
    install_python(tmp_path / ".venv", "1.4.2")
    install_npm(tmp_path / "node_modules/tide-table")
    with pytest.raises(AgetError, match="python:tide-table or npm:tide-table"):
        find("tide-table", tmp_path)
    assert [find(f"{kind}:tide-table", tmp_path).version for kind in ("python", "npm")] == ["1.4.2", "2.0.1"]


@pytest.mark.parametrize(
    ("label", "url", "readme", "first"),
    [
        ("Docs", "https://t.test/en/stable/index.html", "", ("https://t.test/en/1.4.2/", True)),
        ("Docs", "https://t.test/doc/", "", ("https://t.test/doc/1.4.2/", True)),
        ("Docs", "https://t.test/1.4/", "", ("https://t.test/1.4/", True)),
        ("homepage", "https://sea.github.io/tide/#top", "", ("https://sea.github.io/tide/", False)),
        ("Docs: Changelog", "https://t.test/changes/", "", None),
        ("Docs", "https://gitlab.com/sea/tide", "", None),
        ("Docs", "file:///etc/", "[docs](https://other.test/)", None),
        ("Docs", "http://[", "[Docs](https://tide.test/guide)", ("https://tide.test/guide", False)),
        ("", "", "See https://tide.readthedocs.io.", ("https://tide.readthedocs.io/en/1.4.2/", True)),
    ],
)
def test_the_likeliest_address_of_a_manual(label, url, readme, first):
    assert next(iter(candidates([(label, url)], readme, "tide", "1.4.2+cpu")), None) == first


def test_guesses_do_not_crowd_out_the_addresses_that_a_package_names():
    found = candidates([("Docs", "https://a.test/"), ("Manual", "https://b.test/")], "", "tide", "1.4.2")
    assert found[4:] == (("https://a.test/", False), ("https://b.test/", False))
