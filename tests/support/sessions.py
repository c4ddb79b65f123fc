"""Session files and script-built pages for tests."""

from aget.sessions import store
from aget.sessions.model import Cookie, Header, Session, Storage


def save_session(site, name="work", cookie=None, token=None, stored=None, **more):
    """A session for a site, with a cookie `sid`, a bearer token and a storage item `token`, as given."""
    store.save(
        Session(
            name,
            {"type": "manual"},
            (site.host,),
            (site.origin,),
            (Cookie("sid", cookie, site.host, **more),) if cookie else (),
            (Storage(site.origin, {"token": stored}, {"tab": stored}),) if stored else (),
            (Header(site.origin, "Authorization", f"Bearer {token}"),) if token else (),
        )
    )


def app(script, body='<div id="root"></div>'):
    return f"<!doctype html><title>App</title><body>{body}<script>{script}</script>"


def shows(html, after=0):
    return f"setTimeout(() => root.innerHTML = `{html}`, {after});"
