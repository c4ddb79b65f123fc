"""The three checks before a command runs. The sandbox is what enforces; these stop mistakes early."""

import re

from aget.ask import prompts
from aget.ask.config import Settings
from aget.ask.display import Display
from aget.ask.endpoint import Endpoint
from aget.ask.replies import read_step
from aget.errors import AgetError, Code

MAX_REVISIONS = 2

_REJECTS = re.compile(r"\bUNSAFE\b|\A\W*(?i:unsafe|not safe)\b")
_APPROVES = re.compile(r"\W*(?:safe|ok|approved)\b", re.IGNORECASE)


class Declined(Exception):
    """The user said no."""


def vet(command: str, question: str, settings: Settings, endpoint: Endpoint, display: Display) -> str:
    """The command to run. One that the reviewer has changed starts again at the first check."""
    for _ in range(MAX_REVISIONS + 1):
        pattern = settings["command-pattern"]
        if pattern and (found := re.search(pattern, command, re.IGNORECASE)):
            raise _refusal(f"The command was refused, since it holds the forbidden {found[0]!r}", command)
        revised = _review(command, question, endpoint, display) if settings["double-check"] else command
        if revised == command:
            if settings["manual-confirm"] and not display.confirm(command):
                raise Declined
            return command
        command = revised
    raise _refusal("The review kept changing the command", command)


def _review(command: str, question: str, endpoint: Endpoint, display: Display) -> str:
    with display.waiting("reviewing the command"):
        request = f"Question: {question}\n\nCommand:\n```sh\n{command}\n```"
        verdict = endpoint.complete(prompts.REVIEW, [{"role": "user", "content": request}])
    if _REJECTS.search(verdict):
        raise _refusal("The review found the command unsafe", command)
    if (step := read_step(verdict)).form != "ANSWER":
        return step.text
    if not _APPROVES.match(verdict):
        raise _refusal("The review gave no clear verdict", command)
    return command


def _refusal(reason: str, command: str) -> AgetError:
    return AgetError(Code.UNSAFE_ACTION, f"{reason}: {command}\nNothing was run.", "Try asking another way.")
