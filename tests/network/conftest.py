import pytest

from support.proxy import server_context, trusted_authority
from support.site import Site


@pytest.fixture
def authority(tmp_path, monkeypatch):
    return trusted_authority(tmp_path, monkeypatch)


@pytest.fixture
def secure_site(authority):
    with Site(tls=server_context(authority.issue_cert("127.0.0.1", "*.shop.test"))) as site:
        site["*"] = "<p>Secure"
        yield site
