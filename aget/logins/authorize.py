"""Imports a browser's login, and checks it on one page."""

import contextlib
from dataclasses import replace

from aget import launch, urls
from aget.envelope import Json, Result, present
from aget.errors import AgetError, Code
from aget.jobs import values
from aget.jobs.fetch import GetJob
from aget.jobs.logins import AuthorizeJob
from aget.logins.imports import browser
from aget.logins.imports.domains import AllowedDomains
from aget.sessions import store
from aget.steps import flag


def authorize(
    check: AuthorizeJob, scope: AllowedDomains, source: browser.BrowserProfile, verbose: bool
) -> Result:
    name = check.name
    host = urls.host(urls.http_url(check.url))
    if not scope.admits(host):
        message = f"{host} is outside the allowed domains."
        raise AgetError(Code.PRIVACY_POLICY_BLOCKED, message, f"Add --allow-domain {host}.")
    # A cached baseline would say nothing about the site as it is now.
    options = {"url": check.url, "timeout": check.timeout, "cache_policy": "off", "inline_content": "never"}
    public = values.build(GetJob, options)
    private = replace(public, page=replace(public.page, session=(name,)), output=check.output)
    earlier = None
    with contextlib.suppress(AgetError):  # There is none, or it is damaged.
        earlier = store.load(name)
    imported = browser.import_profile(name, scope, source)

    baseline, verification = launch.run_all([public, private], verbose)
    verified = isinstance(verification, Result) and _passes(check, verification)
    kept = []
    if earlier and not verified:
        store.save(earlier)
        kept = [f"The earlier session {name!r} is kept. To replace it anyway, use session import browser."]
    if isinstance(verification, AgetError):
        state = kept[0] if kept else f"The session {name!r} is saved, but not verified."
        retry = f"{verification.retry or ''} {state}".strip()
        raise AgetError(verification.kind, verification.message, retry)
    if isinstance(baseline, AgetError):  # A site may well send strangers round in circles.
        baseline = Result({}, ok=False, error=baseline.to_json())

    warnings = [*imported.warnings, *verification.warnings, *kept]
    if verified and _passes(check, baseline):
        warnings.append("The page passes without the session too. Give --must-contain a text that needs it.")
    login = ["aget", "session", "login", "start", name, "--url", urls.without_credentials(check.url)]
    data = {
        "state": "verified" if verified else "verification_failed",
        "name": name,
        "source": source.browser,
        "allowed_domains": list(scope.domains),
        "baseline": baseline.data | present(error=baseline.error),
        "verification": verification.data | present(error=verification.error),
        "verification_sensitive": True,
        "verification_content_inlined": False,
        "predicates": _predicates(check, verification.text),
        "next_command": None if verified else login,
    }
    return Result(data, "\n".join([imported.text, *_verdict(data, verification)]), warnings=warnings)


def _predicates(check: AuthorizeJob, content: str) -> list[Json]:
    kinds = (("must_contain", check.must_contain, True), ("must_not_contain", check.must_not_contain, False))
    return [
        {"kind": kind, "value": text, "matched": (text in content) == wanted}
        for kind, texts, wanted in kinds
        for text in texts
    ]


def _passes(check: AuthorizeJob, page: Result) -> bool:
    return page.ok and all(predicate["matched"] for predicate in _predicates(check, page.text))


def _verdict(data: Json, verification: Result) -> list[str]:
    if data["state"] == "verified":
        return ["Verified."]
    failed = [f"  {flag(p['kind'])} {p['value']!r}" for p in data["predicates"] if not p["matched"]]
    if verification.error:
        failed.insert(0, f"  {verification.error['message']}")
    return ["Verification failed:", *failed, "Log in with the browser, or with aget session login start."]
