"""Pages and the local network. A proxy plays the public host, and all traffic is on loopback."""

import json
import shutil

import pytest

from support.proxy import Proxy, server_context, trusted_authority
from support.site import Reply, Site, own_names, page, redirect

# Chromium alone resolves this name, so only its own checks can refuse it.
WAYS = """<p>The public text.</p><script async src="http://HOST/script"></script>
<iframe src="http://HOST/frame"></iframe><link rel=prefetch href="http://HOST/prefetch"><script>
const asking = "fetch('http://HOST/fetch'); new WebSocket('ws://HOST/socket')";
const source = URL.createObjectURL(new Blob([asking], {type: 'text/javascript'}));
new Worker(source); new SharedWorker(source); eval(asking); fetch('/own'); POPUP;
setTimeout(() => document.body.append('The end.'), 700)</script>"""


@pytest.fixture
def inner():
    with Site() as running:
        running.routes["*"] = page("Inner secrets")
        yield running


@pytest.fixture
def public(site, monkeypatch):
    with Proxy(site) as proxy:
        monkeypatch.setenv("http_proxy", f"http://{proxy.place}")
        monkeypatch.setenv("no_proxy", ",".join(["inner.test", "127.0.0.1", *own_names()]))
        yield f"http://public.test:{site.port}"


@pytest.fixture
def chromium_knows_own_name(own_name, tmp_path, monkeypatch):
    rules = f"MAP {own_name} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"
    wrapper = tmp_path / "chromium"
    wrapper.write_text(f'#!/bin/sh\nexec {shutil.which("chromium")} --host-resolver-rules="{rules}" "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("AGET_CHROME_COMMAND", str(wrapper))


def interact(tmp_path, url):
    plan = {"schema_version": "aget.actions.v1", "actions": [{"type": "wait", "duration_ms": 900}]}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    return "interact", url, "--actions", tmp_path / "plan.json", "--allow-actions"


def test_a_rendered_public_page_reaches_no_local_name(aget, site, public, inner):
    host = f"inner.test:{inner.port}"
    site.routes["/"] = WAYS.replace("POPUP", "open('http://HOST/popup')").replace("HOST", host)
    assert "The end." in aget("get", public, "--render", "always").stdout
    assert "/own" in site.paths and not inner.seen


def test_nor_does_one_that_is_acted_on(aget, site, public, inner, tmp_path):
    site.routes["/"] = WAYS.replace("POPUP", "").replace("HOST", f"inner.test:{inner.port}")
    aget(*interact(tmp_path, public))
    assert "/own" in site.paths and not inner.seen


def test_nor_does_a_secure_one_which_could_ask_for_permission(aget, loopback_chromium, tmp_path, monkeypatch):
    tls = server_context(trusted_authority(tmp_path, monkeypatch).issue_cert("public.test"))
    wrapper = tmp_path / "trusting"
    wrapper.write_text(f'#!/bin/sh\nexec {loopback_chromium} --ignore-certificate-errors "$@"\n')
    wrapper.chmod(0o755)
    with Site(tls=tls) as site, Site(tls=tls) as inner, Proxy(site) as proxy:
        # A shared worker's script is never reported as finished, which would bring a warning.
        ways = WAYS.replace("POPUP", "open('https://HOST/popup')").replace("SharedWorker", "Worker")
        ways = ways.replace("http:", "https:").replace("ws:", "wss:")
        site["/"] = ways.replace("HOST", f"inner.test:{inner.port}")
        site["/away"] = f"<script>location = 'https://inner.test:{inner.port}/'</script>"
        url = f"https://public.test:{site.port}/"
        env = {"https_proxy": proxy.place, "no_proxy": "inner.test", "AGET_CHROME_COMMAND": str(wrapper)}
        assert not aget.envelope("get", url, "--render", "always", env=env)["warnings"]
        assert aget.error("get", f"{url}away", "--render", "always", env=env)["reason"] == "dns"
        assert "/own" in site.paths and not inner.seen
        # A name that gives Chromium another answer than the one that aget looked up.
        site["/own-name"] = f"<script>location = 'https://public.test:{inner.port}/'</script>"
        env["no_proxy"] = f"public.test:{inner.port}"
        assert aget.error("get", f"{url}own-name", "--render", "always", env=env)["reason"] == "local_address"


def test_a_script_leads_to_no_local_name(aget, site, public, inner):
    site.routes["/"] = f"<script>location = 'http://inner.test:{inner.port}/'</script>"
    assert aget.error("get", public, "--render", "always")["reason"] == "local_address"
    assert not inner.seen


@pytest.mark.usefixtures("chromium_knows_own_name")
def test_a_typed_intranet_name_keeps_its_scripts_and_other_hosts(aget, site, other_site, own_name, tmp_path):
    other_site.routes["/rows"] = Reply("Forty rows.", headers={"Access-Control-Allow-Origin": "*"})
    script = f"fetch('{other_site('/rows')}').then((r) => r.text()).then((t) => document.body.append(t))"
    site.routes |= {
        "/": "<p>Stock:</p><script src=/a.js></script>",
        "/a.js": Reply(script, type="text/javascript"),
    }
    url = f"http://{own_name}:{site.port}/"
    assert "Forty rows." in aget("get", url, "--render", "always").stdout
    aget(*interact(tmp_path, url))
    assert len(other_site.seen) == 2


def test_a_redirect_reaches_no_local_name(aget, site, public, inner, own_name):
    site.routes["/"] = redirect(f"http://{own_name}:{inner.port}/")
    assert aget.error("get", public)["reason"] == "local_address"
    assert not inner.seen


def test_a_crawl_reaches_no_local_name_even_in_the_cache(aget, site, public, inner, own_name, tmp_path):
    local = f"http://{own_name}:{inner.port}"
    inner.routes["*"] = Reply(page("Inner secrets"), headers={"Cache-Control": "max-age=600"})
    assert "Inner secrets" in aget("get", f"{local}/cached").stdout
    inner.seen.clear()
    site.routes["/"] = page("Start", f"{local}/cached", f"{local}/new")
    site.routes["/robots.txt"] = Reply(f"Sitemap: {local}/sitemap.xml", type="text/plain")
    for number, flag in enumerate(["--sitemap", "--ignore-robots"]):
        folder = tmp_path / str(number)
        aget("crawl", public, "--any-origin", "--limit", 5, flag, "--output-dir", folder, code=number)
        items = json.loads((folder / "manifest.json").read_text())["items"]
        assert [item["url"].rstrip("/") for item in items if item["status"] == "ok"] == [public]
    assert [item["error"]["reason"] for item in items[1:]] == ["local_address"] * 2
    assert not inner.seen
