"""`--full-page` gives what Chromium shows, by the benchmark's comparison."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

PAGES = {
    "controls.html": """<nav><a href=/>Harbour</a> <button>Settings</button></nav><h1>Berths</h1>
        <table><tr><th><button>Vessel</button><th><button>Length</button><tr><td>Petrel<td>27</table>
        <select><option>Northern<option selected>Southern</select> <input type=submit value=Reserve>
        <div class=cookie-banner>We count visits. <button>Accept</button></div>
        <dialog open>Mooring closes Friday</dialog><dialog>Closed notice</dialog>""",
    "drawing.html": """<style>.note { display: none }</style><h1>Tides</h1><p class=note>Planted order</p>
        <svg width=400 height=90><text y=20>Spring 412</text><text y=40>Neap 268</text>
        <foreignObject y=50 width=300 height=40><div>Measured hourly</div></foreignObject></svg>""",
    "script.html": """<div id=app></div><label><input type=checkbox id=box> Lanterns</label>
        <script>app.innerHTML = "<p>Seven pilots waiting since 1840</p>"; box.checked = true</script>""",
}


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import against_chromium

    return against_chromium


def test_the_whole_page_is_what_chromium_shows(benchmark, tmp_path):
    for name, html in PAGES.items():
        (tmp_path / name).write_text(f"<!doctype html><meta charset=utf-8>{html}")
    paths = [tmp_path / name for name in PAGES]
    flags = ["--render", "always"]
    with ThreadPoolExecutor() as pool:  # Playwright's plain API refuses the thread of the tests' event loop.
        verdicts = pool.submit(benchmark.compare, tmp_path, paths, flags, tmp_path / "cache").result()
    assert verdicts == dict.fromkeys(PAGES, ([], [], [], True, True, ""))


def test_the_comparison_finds_each_kind_of_fault(benchmark):
    reading = {"seen": "one two three four 412", "unseen": "planted", "draws": 0}
    verdict = benchmark.judge(reading, "three two one planted 41")
    assert verdict == (["four"], ["412"], ["planted"], False, False, "")


def test_a_rendered_page_gives_the_state_that_its_controls_have_now(aget, site):
    site["/"] = """<p><label><input type=checkbox checked id=a> Mail</label>
        <p><label>Zone <select id=b><option selected>East<option>West</select></label>
        <p><label>Month <select id=c autocomplete=cc-exp-month><option>01<option>07</select></label>
        <p><label>Name <input id=d></label>
        <script>a.checked = false; b.value = "West"; c.value = "07"; d.value = "Dana"</script>"""
    content = aget.data("get", site(), "--render", "always", "--full-page")["content"]
    assert content.split("\n\n") == ["[ ] Mail", "Zone West", "Month", "Name"]
