"""From a question to its answer: the cache, the rounds with the model, and the commands."""

import re
import sys
from typing import NamedTuple

from aget.ask import log, prompts, safety, sandbox, shell
from aget.ask.command_cache import STRATEGIES, CommandCache, Entry
from aget.ask.config import Settings
from aget.ask.display import Display
from aget.ask.endpoint import Endpoint, Message
from aget.ask.masking.masker import Masker, mask_plainly
from aget.ask.replies import ModelReply, read_step
from aget.errors import AgetError, Code


class Answer(NamedTuple):
    """What was shown, as FINAL (a command's output) or ANSWER (words), and the step that led there."""

    shown: ModelReply
    step: ModelReply
    exit_code: int = 0
    shareable: str | None = None
    """What may be sent or stored in place of what was shown, if that may hold a secret."""


class Question:
    def __init__(self, text: str, settings: Settings, endpoint: Endpoint, display: Display) -> None:
        self._text, self._settings = mask_plainly(endpoint.without_key(text)), dict(settings)
        self._endpoint, self._display = endpoint, display
        self._sandbox = self._choose_sandbox()

    def answer(self, cache: CommandCache | None, cache_at_once: bool) -> int:
        """Show the answer, and give the exit code."""
        if cache and (entry := cache.look_up(self._text)):
            return self._replay(entry)
        answer = self._converse()
        try:
            if cache and answer.exit_code == 0 and (cache.note(self._text) or cache_at_once):
                self._remember(cache, answer)
        except (AgetError, OSError) as error:
            self._display.warn(f"the answer was not cached. {error}")
        return answer.exit_code

    def _choose_sandbox(self) -> sandbox.Sandbox | None:
        if not self._settings["sandbox"]:
            self._display.warn("the sandbox is off, so a command can change this computer")
            return None
        try:
            return sandbox.find(self._settings["allow-network"])
        except sandbox.Unavailable as reason:
            if not sys.stdin.isatty():
                message = f"No sandbox can be had ({reason}), and there is no terminal on which to ask you."
                raise AgetError(
                    Code.BACKEND_UNAVAILABLE, message, "To run commands unconfined: get set sandbox false."
                ) from None
            self._display.warn(
                f"no sandbox can be had ({reason}), so you will be asked before each command", always=True
            )
            self._settings["manual-confirm"] = True
            return None

    def _converse(self) -> Answer:
        messages: list[Message] = [{"role": "user", "content": self._text}]
        rounds, number = 1 if self._settings["instance"] else self._settings["max-rounds"], 1
        while True:
            if number == rounds and not self._settings["instance"]:
                messages[-1]["content"] += f"\n\n{prompts.LAST_ROUND}"
            with self._display.waiting("asking the model"):
                reply = self._endpoint.complete(prompts.system(self._settings), messages)
            step = read_step(reply)
            if step.form != "ANSWER" and (
                self._settings["instance"] or (step.form == "CONTINUE" and number == rounds)
            ):
                step = step._replace(form="FINAL")
            if step.form != "CONTINUE":
                return self._finish(step)
            command, outcome, shareable = self._run(step, f" (round {number})")
            self._display.note(outcome.preview)
            report = prompts.report(command, outcome.exit_code, shareable)
            messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": report}]
            number += 1

    def _finish(self, step: ModelReply) -> Answer:
        if step.form == "ANSWER":
            self._log("", "(none)", 0, step.text)
            return Answer(self._show(step), step)
        command, outcome, shareable = self._run(step)
        if step.form == "INTERPRET":
            request = f"Question: {self._text}\n\n{prompts.report(command, outcome.exit_code, shareable)}"
            with self._display.waiting("reading the output"):
                shown = self._show(
                    ModelReply(
                        "ANSWER",
                        self._endpoint.complete(prompts.INTERPRET, [{"role": "user", "content": request}]),
                    )
                )
        else:
            shown = self._show(ModelReply("FINAL", outcome.stdout))
            self._display.output(outcome.stderr, sys.stderr)
        has_secrets = step.form == "FINAL" and shareable != outcome.both
        return Answer(
            shown, ModelReply(step.form, command), outcome.exit_code, shareable if has_secrets else None
        )

    def _run(self, step: ModelReply, suffix: str = "") -> tuple[str, shell.Outcome, str]:
        """The command as it ran, its outcome for the user, and its output without secrets."""
        command = safety.vet(step.text, self._text, self._settings, self._endpoint, self._display)
        if not self._settings["manual-confirm"]:
            self._display.command(command)
        # Only the user sees a final command's output, so it reads the true files.
        masker = Masker(command, swaps_files=step.form != "FINAL")
        outcome = shell.run(command, self._settings, self._sandbox, masker)
        outcome = outcome._replace(
            stdout=self._endpoint.without_key(outcome.stdout),
            stderr=self._endpoint.without_key(outcome.stderr),
        )
        if masker.secret_files and step.form == "FINAL":
            shareable = prompts.NOT_KEPT
        else:
            note = prompts.masked_files(masker.secret_files) if masker.secret_files else ""
            shareable = masker.mask(outcome.both) + note
        self._log(suffix, command, outcome.exit_code, shareable)
        return command, outcome, shareable

    def _show(self, shown: ModelReply) -> ModelReply:
        (self._display.answer if shown.form == "ANSWER" else self._display.output)(shown.text)
        return shown

    def _replay(self, entry: Entry) -> int:
        self._display.note(f"from the cache ({entry.strategy})")
        if entry.strategy.endswith("COMMAND"):
            return self._finish(ModelReply(entry.form, entry.text)).exit_code
        self._log("", "(cached)", 0, self._show(ModelReply(entry.form, entry.text)).text)
        return 0

    def _remember(self, cache: CommandCache, answer: Answer) -> None:
        command = "(none)" if answer.step.form == "ANSWER" else answer.step.text
        output = answer.shareable or answer.shown.text
        request = f"Question: {self._text}\n\n{prompts.report(command, 0, output[:2000])}"
        with self._display.waiting("checking whether to cache"):
            decision = self._endpoint.complete(prompts.CACHE, [{"role": "user", "content": request}]).upper()
        named = set(re.findall(f"{'|'.join(STRATEGIES)}|NOCACHE", decision))
        strategy = named.pop() if len(named) == 1 else "NOCACHE"
        if strategy.endswith("RESULT") and answer.shareable is None:
            cache.store(self._text, strategy, *answer.shown)
        elif strategy.endswith("COMMAND") and answer.step.form != "ANSWER":
            cache.store(self._text, strategy, *answer.step)

    def _log(self, suffix: str, command: str, exit_code: int, output: str) -> None:
        try:
            if self._settings["log"]:
                log.append(self._text + suffix, command, exit_code, output, self._settings["log-max-entries"])
        except OSError as error:
            self._display.warn(f"the log was not written: {error.strerror}")
