"""What a page may send: when it is only rendered, and when it is acted in."""

from support.sessions import app, save_session, shows
from support.site import page


def forbidden(site):
    return [path for path in site.paths if path.startswith("/forbidden")]


def test_a_rendered_page_changes_nothing_with_the_login(aget, site):
    save_session(site, cookie="secret")
    site["/orders"] = "Two orders"
    site["/"] = app(
        """fetch('/forbidden', {method: 'DELETE'}); fetch('/forbidden', {method: 'POST', body: new FormData(f)});
        fetch('/forbidden', {method: 'POST', body: '_method=put'});
        fetch('/orders', {method: 'POST', body: '{}'}).then((reply) => reply.text()).then((text) => {
            root.innerHTML = `<h1>${text}</h1>`; f.submit() })""",
        "<div id=root></div><form id=f method=post action=/forbidden></form>",
    )
    done = aget("get", site(), "--session", "work")
    assert "Two orders" in done.stdout
    assert "Stopped POST /forbidden" in done.stderr
    assert forbidden(site) == []


def test_with_no_login_a_rendered_page_may_lead_on_by_a_form(aget, site):
    site["/next"] = page("Next")
    site["/"] = app(
        "fetch('/forbidden', {method: 'PUT'}); f.submit();" + shows("Wait"),
        "<div id=root></div><form id=f method=post action=/next></form>",
    )
    assert "text of Next" in aget("get", site()).stdout
    assert forbidden(site) == []
