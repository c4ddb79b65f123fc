"""Users' own pipelines and converters, under `scrapy crawl`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.cli import BIN, ROOT, read_manifest
from support.spiders import content

SECRET = "Lighthouse4711"
PAGE = (
    f"<title>Berth {SECRET}</title><main><h1 id=top>Berths</h1><p>The harbour office keeps a record of each vessel.</p>"
    f"<h2 id={SECRET}>Gate</h2><p>The code of the gate is {SECRET}, and it changes each spring.</p>"
    "<table><tr><th>Berth<th>Depth<tr><td>North<td>4 m</table><p>See the <a href='/tides'>tide tables</a> first.</p></main>"
)
OWN = f"""
import scrapy
from itemadapter import ItemAdapter
from markdownify import MarkdownConverter

def redacted(item):
    return {{name: getattr(item, name).replace("{SECRET}", "REMOVED") for name in ("content", "title")}}

class InPlace:
    def process_item(self, item):
        ItemAdapter(item).update(redacted(item))
        return item

class WholeDict:
    def process_item(self, item):
        return ItemAdapter(item).asdict() | redacted(item)

class SmallDict:
    def process_item(self, item):
        return {{"url": item.url, **redacted(item)}}

class Note(scrapy.Item):
    index, title, content = scrapy.Field(), scrapy.Field(), scrapy.Field()

class OwnItem:
    def process_item(self, item):
        return Note(index=item.index, **redacted(item))

class Nameless:
    def process_item(self, item):
        return redacted(item)

class Shouting(MarkdownConverter):
    def convert_h2(self, el, text, parent_tags):
        return f"\\n\\n== {{text.upper()}} ==\\n\\n"
"""


@pytest.fixture
def own_code(tmp_path, monkeypatch, site):
    site["/"] = PAGE.replace("</main>", f"</main><footer>Imprint and privacy of {SECRET}</footer>")
    (tmp_path / "own.py").write_text(OWN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def scrapy_batch(site, folder, *options, pipeline=None):
    given = ["-a", f"urls={site()}", "-a", f"output_dir={folder}", *options]
    given += ["-s", f'ITEM_PIPELINES={{"own.{pipeline}": 500}}'] if pipeline else []
    subprocess.run([BIN / "scrapy", "crawl", "batch", *given], cwd=ROOT, env=os.environ, check=True)
    return read_manifest(folder)["items"][0]


@pytest.mark.parametrize("pipeline", ["InPlace", "WholeDict", "SmallDict", "OwnItem"])
def test_an_edit_is_what_every_reader_shows(aget, site, own_code, tmp_path, pipeline):
    out = tmp_path / "out"
    item = Path(
        scrapy_batch(site, out, "-a", "max_chars=20", pipeline=pipeline)["artifacts"]["content"]
    ).parent
    aget("bundle", "--manifest", out, "--output", tmp_path / "all.md")
    shown = {
        "read": aget("read", item).stdout,
        "search": aget("search", "--manifest", out, "--query", "gate code").stdout,
        "search-page": aget("search-page", "--artifact", item, "--query", "gate code").stdout,
        "bundle": (tmp_path / "all.md").read_text(),
    }
    assert [name for name, text in shown.items() if "gate is REMOVED" not in text or SECRET in text] == []
    assert [
        path.name for path in out.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()
    ] == ["source.html"]


@pytest.mark.parametrize("pipeline", [None, "WholeDict"])
def test_feeds_are_cut_by_max_chars(site, own_code, tmp_path, pipeline):
    scrapy_batch(
        site, tmp_path / "out", "-a", "max_chars=8", "-O", tmp_path / "feed.jsonl", pipeline=pipeline
    )
    assert json.loads((tmp_path / "feed.jsonl").read_text())["content"] == "# Berths"


def test_an_item_that_names_no_page_fails_its_row(site, own_code, tmp_path):
    assert scrapy_batch(site, tmp_path / "out", pipeline="Nameless")["error"]["reason"] == "pipeline_failed"


def test_a_setting_names_a_converter_that_gets_the_selected_content(site, own_code, tmp_path):
    text = content(scrapy_batch(site, tmp_path / "out", "-s", "AGET_MARKDOWN_CONVERTER=own.Shouting"))
    assert "== GATE ==" in text
    assert f"[tide tables]({site('/tides')})" in text
    assert "Imprint" not in text


@pytest.mark.parametrize(
    ("name", "message"), [("own.Absent", "cannot be loaded"), ("own.InPlace", "no subclass")]
)
def test_a_converter_that_will_not_do_is_refused(aget, site, own_code, name, message):
    assert message in aget.error("get", site(), "--markdown-converter", name)["message"]
