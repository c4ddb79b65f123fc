"""The project as Scrapy's own users and as packagers meet it."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

from support.cli import BIN, ROOT, read_manifest
from support.site import page


def tree(folder):
    return {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}


def test_scrapy_crawl_leaves_the_same_files_as_the_cli(aget, site, tmp_path):
    site["/"], site["/a"] = page("Home", "/a"), page("A")
    ours, theirs, feed = tmp_path / "cli", tmp_path / "scrapy", tmp_path / "pages.jsonl"
    aget("crawl", site(), "--limit", 25, "--output-dir", ours, "--cache-policy", "off")
    options = ["-a", f"url={site()}", "-a", "limit=25", "-a", f"output_dir={theirs}", "-O", feed]
    done = subprocess.run(
        [BIN / "scrapy", "crawl", "crawl", *options], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert not any(word in done.stderr for word in ("ERROR", "WARNING", "listening"))
    assert tree(ours).keys() == tree(theirs).keys()
    assert all(
        p.read_text() == (theirs / name).read_text() for name, p in tree(ours).items() if p.stem == "content"
    )
    assert read_manifest(ours)["summary"] == read_manifest(theirs)["summary"]
    assert [json.loads(line)["title"] for line in feed.read_text().splitlines()] == ["Home", "A"]


def test_a_wheel_holds_one_package_and_runs_all_four_spiders(site, tmp_path):
    source, unpacked = tmp_path / "source", tmp_path / "unpacked"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "node_modules"))
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True)
    zipfile.ZipFile(next(source.glob("dist/*.whl"))).extractall(unpacked)
    assert sorted(path.name.partition("-")[0] for path in unpacked.iterdir()) == ["aget", "aget_cli"]
    # Without site-packages' hooks, nothing can come from the checkout.
    path = os.pathsep.join([str(unpacked), *(entry for entry in sys.path if entry.endswith("site-packages"))])
    site["/"] = page("Home")
    for args in (["get"], ["batch"], ["map"], ["crawl", "--limit", "1"]):
        command = [sys.executable, "-S", "-m", "aget", *args, site(), "--fresh"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True)
    assert site.paths.count("/") == 4
