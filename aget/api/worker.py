"""The process that runs the API's jobs, several at a time. It speaks JSON lines on its standard streams."""

import asyncio
import itertools
import json
import os
import threading
from typing import TYPE_CHECKING, BinaryIO

from aget.engine import workers
from aget.envelope import Json
from aget.errors import explain_failure
from aget.jobs import values
from aget.jobs.fetch import JOB_TYPES, Job
from aget.launch import direct
from aget.store import home

if TYPE_CHECKING:
    from scrapy.crawler import AsyncCrawlerRunner

WARM_WORKERS = 2


class Server:
    def __init__(self, runner: "AsyncCrawlerRunner", requests: BinaryIO, replies: BinaryIO) -> None:
        self._runner, self._requests, self._replies = runner, requests, replies
        self._running: dict[int, asyncio.Task[None]] = {}

    async def serve(self) -> None:
        loop, messages = asyncio.get_running_loop(), asyncio.Queue[Json]()

        def listen() -> None:
            for line in self._requests:
                loop.call_soon_threadsafe(messages.put_nowait, json.loads(line))
            loop.call_soon_threadsafe(messages.put_nowait, {"quit": "now"})

        threading.Thread(target=listen, daemon=True).start()
        while "quit" not in (message := await messages.get()):
            if "start" in message:
                self._running[message["start"]] = asyncio.create_task(self._answer(message))
                await asyncio.sleep(0)  # Once it has begun, it answers even if cancelled.
            elif task := self._running.get(message["cancel"]):
                task.cancel()
        for task in self._running.values() if message["quit"] == "now" else ():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _answer(self, message: Json) -> None:
        from aget.launch import crawlers

        call, finished = message["start"], itertools.count(1)

        def report(page: object, scheduled: int) -> None:
            self._send({"call": call, "progress": [next(finished), scheduled]})

        try:
            job: Job = values.build(JOB_TYPES[message["command"]], message["arguments"])
            result = direct.answer_from_disk(job) or await crawlers.crawl(self._runner, job, report)
            result.warnings += home.notices()
            self._send({"call": call, "result": result.to_json()})
        except Exception as error:  # One job's failure is no other's.
            self._send({"call": call, "error": explain_failure(error).to_json()})
        finally:
            del self._running[call]

    def _send(self, message: Json) -> None:
        try:
            self._replies.write(json.dumps(message).encode() + b"\n")
            self._replies.flush()
        except BrokenPipeError:
            pass  # The caller has gone, and the end of its messages will stop the runs.


def main() -> None:
    # Nothing that a library prints may land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # Nor may a job for standard input read the requests.
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    workers.reserve.kept_between_runs = WARM_WORKERS
    workers.reserve.warm_up()
    from aget.launch import crawlers

    crawlers.run_reactor(
        lambda runner: Server(runner, requests, replies).serve(), verbose=False, is_long=True
    )
    os._exit(0)  # The thread that reads messages may hold standard input.


if __name__ == "__main__":
    main()
