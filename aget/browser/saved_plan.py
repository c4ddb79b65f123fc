"""browse close --save-plan: the actions that succeeded as a plan, and the command that replays it."""

from pathlib import Path

from aget import urls
from aget.browser.plan import FORMAT, MAX_ACTIONS, Action, is_reference
from aget.browser.tab.redaction import Redaction
from aget.envelope import Json, to_json
from aget.jobs.browse import OpenJob
from aget.steps import NextStep
from aget.store import files


def save_plan(path: Path, done: list[Action], redaction: Redaction) -> list[str]:
    """Returns warnings."""
    actions: list[Json] = []
    warnings = []
    for action in done:
        if action.get("gone") and is_reference(action.target) and not action.durable_target:
            continue  # The element had gone before the wait began, so nothing is known that names it.
        written = redaction.scrub_action(action)
        if action.types_secret:
            del written["text"]
            warnings.append(
                f'Action {len(actions)} types sensitive text, which is not saved. Add its "text".'
            )
        actions.append(written)
    if not actions or (actions[-1]["type"] != "extract" and len(actions) != MAX_ACTIONS):
        actions.append({"type": "extract"})
    if len(actions) > MAX_ACTIONS:
        warnings.append(f"The plan has {len(actions)} actions, and interact takes {MAX_ACTIONS}. Split it.")
    files.write_users_file(path, to_json({"schema_version": FORMAT, "actions": actions}, indent=2) + "\n")
    return warnings


def replay_command(
    path: Path, done: list[Action], job: OpenJob, redaction: Redaction, submits: bool, downloads: bool
) -> NextStep:
    """It asks only for the consent that the actions used."""
    source = "raw:…" if urls.is_raw(job.source) else redaction.shown_url(urls.without_credentials(job.source))
    options = {
        "actions": str(path),
        "cdp_port": job.cdp_port,
        "session": list(job.session),
        "allow_actions": True,
        "allow_origin": list(job.allow_origin),
        "allow_private_content": job.allow_private_content,
        "allow_submit": submits,
        "allow_sensitive_input": any(action.types_secret for action in done),
        "allow_download": downloads,
        "allow_upload": str(job.allow_upload) if any(action.type == "upload" for action in done) else None,
        "secrets": str(job.secrets) if any(action.get("secret") for action in done) else None,
        "capture_screenshot": any(action.get("screenshot") for action in done),
    }
    return NextStep("To replay it", "interact", [source], options)
