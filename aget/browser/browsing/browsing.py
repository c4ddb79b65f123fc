"""One open browser, from `open` to `close`."""

from collections.abc import Awaitable, Callable
from typing import Any, Self

from aget.envelope import Json, Result
from aget.jobs.browse import CloseJob, OpenJob, StepJob

# Calls a function with its arguments, away from the event loop.
Offload = Callable[..., Awaitable[Any]]


class Browsing:
    @classmethod
    async def open(cls, job: OpenJob, offload: Offload) -> tuple[Self, Result]:
        raise NotImplementedError

    async def do(self, action: str, job: StepJob) -> Result:
        raise NotImplementedError

    async def close(self, job: CloseJob | None = None) -> Result:
        raise NotImplementedError

    def describe(self) -> Json:
        raise NotImplementedError
