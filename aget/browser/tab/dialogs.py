"""A page's alert, confirm, prompt and beforeunload dialogs. The page stands still while one is shown."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from playwright.async_api import Dialog, Error

from aget.browser.tab.redaction import Redaction
from aget.errors import AgetError, Code

MAX_DIALOG_CHARS = 1000
POLL_SECONDS = 0.02

T = TypeVar("T")

HOW_TO_ANSWER = "Answer it with dialog accept or dialog dismiss."
IN_A_PLAN = 'To answer it, make the next action {"type": "dialog", "answer": "accept"}.'


class DialogWaits(AgetError):
    """Ends work that cannot go on until the dialog is answered."""

    def __init__(self, retry: str) -> None:
        super().__init__(Code.REQUIRES_CONFIRMATION, "A dialog waits for an answer.", retry)


class Dialogs:
    def __init__(self, redaction: Redaction, warnings: list[str], in_users_tab: bool, quotes: bool) -> None:
        """Without `quotes`, errors hold no text of the page, since they go into a plan's record."""
        self._redaction, self._warnings = redaction, warnings
        self._in_users_tab, self._quotes = in_users_tab, quotes
        self._waiting: list[Dialog] = []
        self.may_wait = False
        """Otherwise a dialog is dismissed, and fails its action."""
        self.shown_at = 0.0

    @property
    def is_waiting(self) -> bool:
        self._waiting = [each for each in self._waiting if each.page and not each.page.is_closed()]
        return bool(self._waiting)

    def describe(self) -> str:
        return f"{self._quoted(self._waiting[0])}\n{HOW_TO_ANSWER}"

    def require_none(self) -> None:
        if self.is_waiting:
            raise DialogWaits(self.describe().replace("\n", " ") if self._quotes else IN_A_PLAN)

    async def unless_shown(
        self, work: Coroutine[Any, Any, T], refusal: Callable[[], AgetError | None] = lambda: None
    ) -> T:
        """Cancels the work when a new dialog comes up, or when `refusal` gives an error to raise."""
        task, before = asyncio.ensure_future(work), self.shown_at
        try:
            while not task.done() and not refusal() and not (self.shown_at != before and self.is_waiting):
                await asyncio.wait([task], timeout=POLL_SECONDS)
        finally:
            was_done = task.done()
            while task.cancel():  # Its tidying up may wait for the page too.
                await asyncio.wait([task], timeout=POLL_SECONDS if self.is_waiting else None)
            await asyncio.gather(task, return_exceptions=True)
        if error := refusal():
            raise error
        if not was_done:
            self.require_none()
        return task.result()

    async def answer(self, accept: bool, text: str | None = None) -> None:
        dialog = self._waiting[0]
        if text is not None and dialog.type != "prompt":
            raise AgetError(Code.ACTION_NOT_SUPPORTED, "Only a prompt takes text.", "Leave the text out.")
        del self._waiting[0]
        with contextlib.suppress(Error):  # Its frame has gone.
            await (
                dialog.accept(dialog.default_value if text is None else text) if accept else dialog.dismiss()
            )

    async def dismiss_all(self) -> None:
        while self.is_waiting:
            await self.answer(accept=False)

    async def shown(self, dialog: Dialog, refuse: Callable[[AgetError], None]) -> None:
        is_leaving = dialog.type == "beforeunload"
        with contextlib.suppress(Error):  # The tab has closed meanwhile.
            if is_leaving and not self._in_users_tab:
                self._warnings.append("The page warned that leaving it may lose unsaved changes.")
                await dialog.accept()
            elif self.may_wait and not is_leaving:
                self._waiting.append(dialog)
                self.shown_at = time.monotonic()
            else:
                refuse(self._refusal(dialog))
                await dialog.dismiss()

    def _refusal(self, dialog: Dialog) -> AgetError:
        message, retry = "The page showed a dialog, which was dismissed.", IN_A_PLAN
        if dialog.type == "beforeunload":
            message = "The page may have unsaved changes, so it was not left."
            retry = "Save them, or ask the user to leave the page."
        elif self._quotes:
            retry = f"{self._quoted(dialog)} In the user's tab, only the user answers dialogs."
        return AgetError(Code.REQUIRES_CONFIRMATION, message, retry)

    def _quoted(self, dialog: Dialog) -> str:
        said = f"Dialog ({dialog.type}): {self._redaction.quoted(dialog.message, MAX_DIALOG_CHARS)}"
        if dialog.default_value:
            said += f", with {self._redaction.quoted(dialog.default_value, MAX_DIALOG_CHARS)} filled in"
        return said
