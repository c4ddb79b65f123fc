"""Takes browse's steps in the test's process, in a new context of the shared Chromium."""

import asyncio
import functools
import threading
from unittest import mock

import pytest
from scrapy.settings import Settings
from scrapy_playwright.handler import Config

from aget.browser import own_browser
from aget.browser.browse import Browsing
from aget.errors import AgetError
from aget.jobs import browse as jobs
from aget.jobs import values
from aget.launch.downloads import keep_download
from support.shared_chromium import SharedChromium


@functools.cache
def _loop():
    """Playwright belongs to one event loop, so all agents share one. The tests' own thread has the reactor's."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _shared_chromium(launch_options):
    config = Config.from_settings(Settings())
    config.launch_options = launch_options
    return SharedChromium(config)


class Agent:
    """`agent("click", "Go")` gives the reply's content, `result` the whole reply, and `error` the refusal."""

    def __init__(self, site, source=None, **consent):
        self.site = site
        job = jobs.OpenJob(source=source or site(), allow_actions=True, **consent)
        with mock.patch.object(own_browser, "PlainChrome", _shared_chromium):
            self.browsing, self.first = self.run(Browsing.open(job, asyncio.to_thread, keep_download))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.browsing.close())

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, _loop()).result(180)

    def result(self, action, *operands, **options):
        kind = jobs.COMMANDS[action]
        job = values.build(kind, dict(zip(jobs.operands_of(kind), operands, strict=False)) | options)
        return self.run(self.browsing.do(action, job))

    def __call__(self, *step, **options):
        return self.result(*step, **options).data["content"]

    def error(self, *step, **options):
        with pytest.raises(AgetError) as raised:
            self.result(*step, **options)
        return raised.value

    def goto(self, markup):
        path = f"/page{len(self.site.paths)}"
        self.site[path] = f"<!doctype html><meta charset=utf-8><body>{markup}"
        self("goto", path)
        assert path in self.site.paths

    def visit(self, markup, **options):
        """Goes to a new page with that markup, and looks at it."""
        self.goto(markup)
        return self("look", **options)
