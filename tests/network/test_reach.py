"""Who may reach a local address. Addresses are only values here: nothing is requested."""

import pytest

from aget.errors import AgetError, Reason
from aget.network import reach as module
from aget.network.reach import Reach

PUBLIC, START = "93.184.216.34", "https://example.com/"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    known = {}
    monkeypatch.setattr(module, "addresses_of", lambda url: known.get(url, []))
    return known


def refusal(reach, *asked):
    with pytest.raises(AgetError) as caught:
        reach.check(*asked)
    assert caught.value.kind is Reason.LOCAL_ADDRESS
    return caught.value


@pytest.mark.parametrize(
    "host",
    "localhost LOCALHOST. app.localhost 127.0.0.1 127.1 0x7f.0.0.1 2130706433 0177.0.0.1 0.0.0.0 10.1.2.3 "
    "172.16.0.1 192.168.1.1:8080 169.254.0.7 100.64.0.1 [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] "
    "[64:ff9b::10.0.0.1] １２７.０.０.１ example.com@127.0.0.1".split(),
)
def test_a_public_start_never_leads_to_a_local_address(host):
    refusal(Reach(), START, f"http://{host}/admin")
    assert Reach().refuses(START, f"http://{host}/admin")
    assert not Reach().refuses("http://localhost:8000/", f"http://{host}/admin")


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", PUBLIC, "[2606:2800::1]"])
def test_public_addresses_are_open(host):
    assert not Reach().refuses(START, f"http://{host}/")


@pytest.mark.parametrize("address", "127.0.0.1 10.0.0.1 169.254.0.7 ::1 fe80::1%2 ::ffff:10.0.0.1".split())
def test_a_name_is_judged_by_its_address(address):
    assert address in refusal(Reach(), START, "http://other.example/", address).message


def test_a_vpns_stand_in_addresses_are_public():
    Reach(lambda url: False).check(START, START, "198.18.0.5")


def test_a_typed_intranet_name_leads_to_other_local_hosts():
    reach = Reach()
    reach.check(START, START, "10.0.0.1")
    reach.check(START, "http://files.example/", "10.0.0.2")
    assert not reach.refuses(START, "http://10.0.0.3/")
    refusal(reach, "https://example.org/", START, "10.0.0.1")


def test_a_typed_name_that_was_public_does_not_turn_local():
    reach = Reach()
    reach.check(START, START, PUBLIC)
    reach.settle(START)
    refusal(reach, START, START, "127.0.0.1")


def test_a_typed_name_with_a_public_address_too_opens_nothing_else():
    reach = Reach()
    reach.check_each(START, START, [PUBLIC, "10.0.0.1"])
    reach.check(START, START, "10.0.0.1")
    refusal(reach, START, "https://example.com:8443/", "10.0.0.1")
    refusal(reach, START, "http://10.0.0.2/")


def test_a_start_that_was_not_connected_to_is_looked_up(names):
    names[START] = ["10.0.0.1"]
    assert not Reach().refuses(START, "http://10.0.0.2/")


def test_a_model_reaches_only_what_was_granted():
    wiki = "http://wiki.example/"
    reach = Reach(lambda url: url == wiki)
    reach.check(wiki, wiki, "10.0.0.1")
    reach.check(START, START, PUBLIC)
    for asked in [(START, START, "10.0.0.1"), (wiki, "http://10.0.0.2/"), ("raw:<p>", "http://localhost/")]:
        assert "--allow-local" in refusal(reach, *asked).retry
