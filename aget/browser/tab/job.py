"""The options of interact, and the consent that a plan needs."""

from aget.browser.tab.plan import Plan
from aget.jobs.acting import ActingJob
from aget.jobs.declaration import option, option_group


@option_group
class InteractJob(ActingJob):
    actions: str = option("The plan: a JSON file, or - for standard input.", metavar="FILE")
    dry_run: bool = option("Check the plan and the consent, with no browser.", default=False)

    def check_consent(self, plan: Plan) -> None:
        missing: dict[str, str] = {}
        for action in plan.actions:
            if action.types_secret and not self.allow_sensitive_input:
                missing.setdefault("--allow-sensitive-input", f"{action.title} types sensitive text.")
            if action.type == "submit" and not self.allow_submit:
                missing.setdefault("--allow-submit", f"{action.title} submits a form.")
            if action.screenshot and not self.capture_screenshot:
                missing.setdefault("--capture-screenshot", f"{action.title} takes a screenshot.")
        self.require_consent(missing)
