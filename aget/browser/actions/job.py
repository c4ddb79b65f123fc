"""The options of interact, and the consent that a plan needs."""

from pathlib import Path

from aget import urls
from aget.browser.actions.plan import Plan
from aget.errors import usage_error
from aget.jobs import common
from aget.jobs.declaration import option, option_group


@option_group
class InteractJob:
    source: str = option("The page.", form="operand", metavar="URL|current-tab")
    actions: Path = option("The plan, a JSON file.")
    cdp_port: int | None = common.cdp_port(default=None)
    session: tuple[str, ...] = common.session()
    timeout: int = common.timeout()
    allow_actions: bool = option("Consent to running the plan; always required.", default=False)
    allow_private_content: bool = option("Consent to current-tab or --session.", default=False)
    allow_sensitive_input: bool = option("Consent to typing text marked as sensitive.", default=False)
    allow_submit: bool = option("Consent to submitting forms.", default=False)
    capture_screenshot: bool = option("Consent to the plan's screenshots.", default=False)
    dry_run: bool = option("Check the plan and the consent, with no browser.", default=False)

    def __post_init__(self) -> None:
        if self.is_current_tab != (self.cdp_port is not None):
            raise usage_error("current-tab and --cdp-port go together.", "Give both, or a URL alone.")
        if self.is_current_tab and self.session:
            raise usage_error("The current tab has its own logins.", "Leave out --session.")
        if not (self.is_current_tab or self.is_local):
            urls.http_url(self.source)

    @property
    def is_current_tab(self) -> bool:
        return self.source == "current-tab"

    @property
    def is_local(self) -> bool:
        return urls.is_raw(self.source) or urls.is_file(self.source)

    @property
    def is_private(self) -> bool:
        has_credentials = self.source != urls.without_credentials(self.source)
        return self.is_current_tab or bool(self.session) or has_credentials

    def check_consent(self, plan: Plan) -> None:
        """Names every missing flag at once, so that the user is asked only once."""
        missing = {}
        if not self.allow_actions:
            missing["--allow-actions"] = "A plan can change things on the site."
        if (self.is_current_tab or self.session) and not self.allow_private_content:
            missing["--allow-private-content"] = "The page may be private."
        for action in plan.actions:
            if action.types_secret and not self.allow_sensitive_input:
                missing.setdefault("--allow-sensitive-input", f"{action.title} types sensitive text.")
            if action.type == "submit" and not self.allow_submit:
                missing.setdefault("--allow-submit", f"{action.title} submits a form.")
            if action.screenshot and not self.capture_screenshot:
                missing.setdefault("--capture-screenshot", f"{action.title} takes a screenshot.")
        if missing:
            raise usage_error(" ".join(missing.values()), f"To consent, add {' '.join(missing)}.")
