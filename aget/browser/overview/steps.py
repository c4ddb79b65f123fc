"""The steps of browse as the actions of a plan, and the plan that replays them."""

from pathlib import Path

from aget import urls
from aget.browser.tab import keys, plan
from aget.browser.tab.redaction import Redaction
from aget.browser.tab.targets import is_reference
from aget.envelope import Json, present, to_json
from aget.errors import usage_error
from aget.jobs import browse as jobs
from aget.store import files

_DIRECTIONS = ("down", "up", "top", "bottom")


def as_action(name: str, job: jobs.TimedJob | jobs.ScreenshotJob, number: int) -> Json:
    target = getattr(job, "target", None)
    if target is not None and not target.removeprefix("css=").strip():
        raise usage_error("The target is empty.", "Give a reference, a visible name, or css=SELECTOR.")
    written: Json = {"type": name} | present(target=target and target.strip())
    match job:
        case jobs.TypeJob():
            written |= {"text": job.text} | present(
                submit=job.submit or None, sensitive=job.sensitive or None
            )
        case jobs.SelectJob():
            written["option"] = job.choice
        case jobs.CheckJob() if job.off:
            written["checked"] = False
        case jobs.PressJob():
            written["key"] = keys.spelled(job.key)
        case jobs.ScrollJob() if job.target in _DIRECTIONS:
            written = {"type": name, "direction": job.target}
        case jobs.GotoJob() if not job.url.strip():
            raise usage_error("The address is empty.", "Give a URL, or a path such as /issues.")
        case jobs.GotoJob():
            written["url"] = urls.without_credentials(job.url.strip())
        case jobs.WaitJob() if job.duration_ms is not None:
            written["duration_ms"] = job.duration_ms
        case jobs.WaitJob():
            written |= present(gone=job.gone or None) if target else {"load_state": "settled"}
        case jobs.ScreenshotJob():
            picture = {"name": f"screenshot-{number}", "screenshot": True, "full_page": job.full_page}
            return written | {"type": "capture"} | picture
    return written | present(timeout_ms=job.timeout_ms)


def check_consent(written: Json, opened: jobs.OpenJob) -> None:
    for key, is_given, flag in (
        ("sensitive", opened.allow_sensitive_input, "--allow-sensitive-input"),
        ("screenshot", opened.capture_screenshot, "--capture-screenshot"),
    ):
        if written.get(key) and not is_given:
            raise usage_error(f"This step needs {flag}.", only_at_open(flag))


def only_at_open(flag: str) -> str:
    return f"Consent is given at open. If the user agrees, close the browser and open it with {flag}."


def save_plan(path: Path, done: list[Json], redaction: Redaction) -> list[str]:
    """Returns warnings."""
    actions: list[Json] = []
    warnings = []
    # A wait for a reference that had gone already has nothing to stand for it.
    for step in (step for step in done if not (step.get("gone") and is_reference(step["target"]))):
        action = redaction.scrub_action(step)
        if step.get("sensitive"):
            del action["text"]
            warnings.append(
                f'Action {len(actions)} types sensitive text, which is not saved. Add its "text".'
            )
        actions.append(action)
    if not actions or (actions[-1]["type"] != "extract" and len(actions) != plan.MAX_ACTIONS):
        actions.append({"type": "extract"})
    if len(actions) > plan.MAX_ACTIONS:
        warnings.append(
            f"The plan has {len(actions)} actions, and interact takes {plan.MAX_ACTIONS}. Split it."
        )
    files.write_users_file(
        path, to_json({"schema_version": plan.FORMAT, "actions": actions}, indent=2) + "\n"
    )
    return warnings
