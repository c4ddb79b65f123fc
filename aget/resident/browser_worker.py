"""The child that holds one browser. Its parent calls `hold` once, and `step` for each action."""

import asyncio
import importlib
import signal
import time
import traceback
from typing import TYPE_CHECKING

from aget.browser.plain_chrome import PlainChrome
from aget.envelope import Json, Result
from aget.errors import AgetError, Interrupted, explain_failure
from aget.jobs import values
from aget.jobs.browse import COMMANDS, CloseJob, OpenJob
from aget.resident import scratch
from aget.store import home
from aget.workers.child_main import progress_reporter
from aget.workers.process import collect_rarely

if TYPE_CHECKING:
    from aget.browser.browse import Browsing

WATCH_SECONDS = 0.5

_browsing: "Browsing | None" = None
_stepping = asyncio.Lock()
_last_used = time.monotonic()


async def hold(idle_seconds: int) -> None:
    """Reports when the browser is idle or has gone, or a signal has come. Closes it when cancelled."""
    home.temporary()  # While TMPDIR is still the opener's.
    scratch.adopt()
    signalled = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    try:
        while not signalled.is_set() and not _is_over(idle_seconds):
            await asyncio.sleep(WATCH_SECONDS)
        progress_reporter()()  # The parent closes the pipe, which cancels this and any step.
        await asyncio.Future()
    finally:
        async with _stepping:
            if _browsing:
                await _browsing.close()


async def step(action: str, arguments: Json) -> Json:
    """A result or an error, with the state of the browser. A step that fails leaves the browser open."""
    global _last_used
    async with _stepping:
        try:
            reply: Json = {"result": (await _do(action, arguments)).to_json()}
        except asyncio.CancelledError:
            reply = {"error": Interrupted().to_json()}
        except Exception as error:
            reply = {"error": explain_failure(error).to_json()}
            if not isinstance(error, AgetError | OSError):
                # Without its message, which may quote what was typed.
                reply["trace"] = "".join(traceback.format_tb(error.__traceback__))
        _last_used = time.monotonic()
        return reply | {"browser": _browsing.describe() if _browsing and _browsing.is_alive else None}


def _is_over(idle_seconds: int) -> bool:
    if _browsing is None or _stepping.locked():
        return False
    return not _browsing.is_alive or time.monotonic() - _last_used > idle_seconds


async def _open(job: OpenJob) -> tuple["Browsing", Result]:
    if not job.is_current_tab:
        PlainChrome.start_early()
    await asyncio.to_thread(
        importlib.import_module, "aget.engine.pool"
    )  # The loop starts the driver meanwhile.
    from aget.engine.pool import for_tab

    parse = for_tab(job.timeout)  # Its worker starts now too.
    from aget.browser.browse import Browsing
    from aget.launch.downloads import keep_download

    return await Browsing.open(job, parse, keep_download)


async def _do(action: str, arguments: Json) -> Result:
    global _browsing
    if _browsing is None:
        _browsing, result = await _open(values.build(OpenJob, arguments))
        collect_rarely()
    elif action == "close":
        result = await _browsing.close(values.build(CloseJob, arguments))
        _browsing = None
    else:
        result = await _browsing.do(action, values.build(COMMANDS[action], arguments))
    return result
