"""The way from interact's options to its result. Once a run has begun, every ending is recorded."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any

from aget.browser.tab import plan as plans
from aget.browser.tab.job import InteractJob
from aget.browser.tab.record import ActionRecord
from aget.envelope import Result
from aget.errors import AgetError, Reason, io_error
from aget.sessions.replay import Replay


def run(job: InteractJob) -> Result:
    plan = plans.read(job.actions)
    job.check_consent(plan)
    replay = Replay(job.session)
    replay.check(job.source)
    audit = ActionRecord(job, plan)
    audit.warnings += replay.warnings(job.source) if job.session else []
    try:
        if job.dry_run:
            for action in plan.actions:
                with audit.recording(action):
                    pass
        else:
            from aget.browser.tab.executor import execute

            asyncio.run(_until_signal(execute(job, plan, replay, audit)))
    except AgetError as error:
        return audit.finish(error)
    except OSError as error:
        return audit.finish(io_error(error))
    except (asyncio.CancelledError, KeyboardInterrupt):
        stopped = AgetError(Reason.INTERRUPTED, "The run was interrupted.", "Earlier actions stay done.")
        return audit.finish(stopped, interrupted=True)
    except Exception as error:  # Actions may have had effects, so the record matters most.
        message = f"aget failed unexpectedly ({type(error).__name__})."
        return audit.finish(AgetError(Reason.INTERNAL, message, "Please report it."))
    return audit.finish(None)


async def _until_signal(work: Coroutine[Any, Any, None]) -> None:
    loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)

    def cancel(*_: Any) -> None:
        # A second Ctrl-C must not cut short the closing of the browser.
        if not task.done() and not task.cancelling():
            loop.call_soon_threadsafe(task.cancel)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, cancel)
    await task
