"""Which roots are trusted, and which hosts a certificate covers."""

import subprocess

import certifi
import pycurl
import pytest
import trustme

from aget.errors import AgetError
from aget.network import roots
from support.proxy import Proxy, server_context
from support.site import Site
from support.spiders import batch, get, in_reactor

NAMES = ["*.shop.test", "*.test", "exact.test"]
COVERED = [
    "a.shop.test",
    "bücher.shop.test",
    "a.shop.test.",
    "bücher.shop.test.",
    "a_b.shop.test",
    "EXACT.test.",
]
NOT_COVERED = ["shop.test", "a.b.shop.test", "a.notshop.test", "a.exact.test", "127.0.0.1"]


@pytest.mark.parametrize(
    ("certificate", "covered", "others"),
    [
        (lambda root: root.issue_cert(*NAMES, common_name="shop.test"), COVERED, NOT_COVERED),
        (
            lambda root: root.issue_cert("me@own.test", common_name="own.test"),
            [],
            ["own.test", "a.test", "127.0.0.1"],
        ),
    ],
)
@in_reactor
async def test_the_hosts_that_a_certificate_covers(authority, monkeypatch, certificate, covered, others):
    context, asked_for = server_context(certificate(authority)), set()
    context.sni_callback = lambda _, name, __: asked_for.add(name)
    with Site(tls=context) as site, Proxy(site) as proxy:
        site["/"] = "<p>Secure"
        monkeypatch.setenv("https_proxy", proxy.place)
        items = await batch(*(f"https://{host}:{site.port}/" for host in covered + others))
    reasons = [item.get("error", {}).get("reason") for item in items]
    assert reasons == [None] * len(covered) + ["tls_certificate"] * len(others)
    assert [name for name in asked_for if name and name.endswith(".")] == []


@pytest.fixture
def company_site():
    root = trustme.CA()
    with Site(tls=server_context(root.create_child_ca().issue_cert("127.0.0.1"))) as site:
        site["/"], site.root = "<p>Inside", root
        yield site


@in_reactor
async def test_the_systems_roots_and_the_users_add_up(secure_site, company_site, tmp_path, monkeypatch):
    company_site.root.cert_pem.write_to_path(tmp_path / "system.pem")
    monkeypatch.setattr(roots, "SYSTEM_BUNDLES", [str(tmp_path / "absent.pem"), str(tmp_path / "system.pem")])
    assert [item["status"] for item in await batch(secure_site(), company_site())] == ["ok", "ok"]


@in_reactor
async def test_a_folder_of_roots_is_trusted(company_site, tmp_path, monkeypatch):
    company_site.root.cert_pem.write_to_path(tmp_path / "company.pem")
    with pytest.raises(AgetError, match="unknown root"):
        await get(company_site())
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    monkeypatch.setenv("SSL_CERT_DIR", f"{tmp_path / 'absent'}:{tmp_path}")
    assert (await get(company_site()))["content"] == "Inside"


def test_a_system_with_no_roots_gets_certifis(monkeypatch):
    monkeypatch.setattr(roots, "SYSTEM_BUNDLES", [])
    assert roots.for_curl()["CAINFO"].decode() == certifi.where()


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_macos_and_windows_are_asked_for_their_own_roots(monkeypatch, platform):
    monkeypatch.setattr("sys.platform", platform)
    assert roots.for_curl()["SSL_OPTIONS"] == pycurl.SSLOPT_NATIVE_CA


@pytest.mark.parametrize(
    ("name", "said"), [("absent.pem", "cannot be read"), ("notes.txt", "no certificate")]
)
@in_reactor
async def test_a_bad_file_of_roots_is_named(secure_site, site, tmp_path, monkeypatch, name, said):
    (tmp_path / "notes.txt").write_text("Some words")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
    site["/"] = "<p>Plain"
    plain, secure = await batch(site(), secure_site())
    assert plain["status"] == "ok"
    assert said in secure["error"]["message"]
