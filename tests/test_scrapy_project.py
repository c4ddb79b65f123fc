"""The project as Scrapy's own users and as packagers meet it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from support.cli import BIN, ROOT, read_manifest
from support.servers import free_port, running
from support.site import page, tree_of_pages, wait_until
from support.spiders import content


def copy_of_checkout(folder):
    return shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "dist", "node_modules")
    )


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
    source, unpacked = copy_of_checkout(tmp_path / "source"), tmp_path / "unpacked"
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True)
    zipfile.ZipFile(next(source.glob("dist/*.whl"))).extractall(unpacked)
    assert {path.name.partition("-")[0] for path in unpacked.iterdir()} == {"aget", "aget_cli"}
    # Without site-packages' hooks, nothing can come from the checkout.
    path = os.pathsep.join([str(unpacked), *(entry for entry in sys.path if entry.endswith("site-packages"))])
    site["/"] = page("Home")
    for args in (["get"], ["batch"], ["map"], ["crawl", "--limit", "1"]):
        command = [sys.executable, "-S", "-m", "aget", *args, site(), "--fresh"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True)
    assert site.paths.count("/") == 4


def test_users_can_add_a_pipeline_and_settings(site, tmp_path):
    site["/"], site["/a"] = page("Home", "/a"), page("A")
    (tmp_path / "own.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Shout:\n"
        "    def process_item(self, item):\n"
        "        if item.title == 'A': raise DropItem('unwanted')\n"
        "        item.content = item.content.upper()\n"
        "        return item\n"
    )
    settings = ["-s", 'ITEM_PIPELINES={"own.Shout": 500}', "-s", "USER_AGENT=mine"]
    options = [
        "-a",
        f"url={site()}",
        "-a",
        "limit=5",
        "-a",
        f"output_dir={tmp_path / 'out'}",
        "-a",
        "large=true",
    ]
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([BIN / "scrapy", "crawl", "crawl", *options, *settings], cwd=ROOT, env=env, check=True)
    home, dropped = read_manifest(tmp_path / "out")["items"]
    assert (content(home)[:6], dropped["reason"], site.seen[0].headers["User-Agent"]) == (
        "# HOME",
        "dropped",
        "mine",
    )


def environment_without_aget(folder):
    """It sees the dependencies as a plain folder, so the hook of the editable install never runs."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [own] = folder.glob("lib/*/site-packages")
    for package in Path(sysconfig.get_path("purelib")).iterdir():
        if "aget" not in package.name:
            (own / package.name).symlink_to(package)
    return folder / "bin/python"


def test_a_deployed_egg_crawls_on_a_scrapyd_that_lacks_aget(site, tmp_path):
    start, port = tree_of_pages(site, 30), free_port()
    source, server = copy_of_checkout(tmp_path / "source"), tmp_path / "server"
    python = environment_without_aget(server / "venv")
    assert subprocess.run([python, "-c", "import aget"], cwd=server, capture_output=True).returncode == 1
    (server / "scrapyd.conf").write_text(
        f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.2\n"
    )
    (source / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text().replace("6800", str(port)))
    with running([python, "-m", "scrapyd"], port, cwd=server):
        subprocess.run([BIN / "scrapyd-deploy"], cwd=source, check=True)
        job = {
            "project": "aget",
            "spider": "crawl",
            "url": start,
            "limit": 30,
            "large": "true",
            "exclude": '["/29", "/28"]',
        }
        with urlopen(
            f"http://127.0.0.1:{port}/schedule.json",
            urlencode(job | {"output_dir": tmp_path / "out"}).encode(),
        ) as reply:
            assert json.load(reply)["status"] == "ok"
        wait_until(
            lambda: any(
                "Spider closed" in log.read_text() or "Traceback" in log.read_text()
                for log in server.rglob("logs/**/*.log")
            )
        )
    items = read_manifest(tmp_path / "out")["items"]
    assert [content(item).partition("\n")[0] for item in items] == [
        f"# Page {number}" for number in range(28)
    ]
