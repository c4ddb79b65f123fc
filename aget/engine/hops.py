"""The rules for each address that a page leads to, whether by HTTP or by script."""

import asyncio
import copy
from typing import TYPE_CHECKING

from aget import urls
from aget.engine.download.fetch import Fetch
from aget.engine.download.robots import Robots
from aget.engine.stop_signal import StopSignal
from aget.errors import AgetError, Reason
from aget.items import Snapshot, Target
from aget.network.reach import Reach
from aget.sessions.login_pages import is_login_address, login_required
from aget.sessions.replay import Replay

if TYPE_CHECKING:
    from aget.crawling.policy import LinkPolicy

_WIDENING_FLAGS = {"origin": "--allow-domain or --any-origin", "path": "--any-path", "pattern": "--exclude"}


class HopRules:
    def __init__(
        self,
        replay: Replay,
        robots: Robots | None,
        policy: "LinkPolicy | None",
        stop_signal: StopSignal,
        reach: Reach,
    ) -> None:
        self._replay, self._robots, self._policy, self._stop_signal = replay, robots, policy, stop_signal
        self.reach = reach

    def check_address(self, fetch: Fetch, url: str, address: str) -> None:
        """Called before a request for the URL goes to this IP address, unless that is a proxy's."""
        self.reach.check(fetch.start_url, url, address)
        if urls.is_local_address(address):
            fetch.local_hops[urls.origin(url)] = address

    def check_request(self, fetch: Fetch, url: str) -> None:
        """Behind a proxy, the URL's own text is all that there is to judge."""
        self.reach.check(fetch.start_url, url)
        if urls.is_local(url):
            fetch.local_hops[urls.origin(url)] = None

    def check_cached(self, fetch: Fetch, snapshot: Snapshot) -> None:
        """A stored page is held to the rules that fetching it would meet."""
        for origin, address in snapshot.local_hops.items():
            self.reach.check(fetch.start_url, origin, address)

    async def check(self, fetch: Fetch, url: str) -> None:
        self.check_scope(fetch, url)
        await self.check_robots(fetch, url)

    async def check_frame(self, fetch: Fetch, page_url: str, url: str) -> None:
        if self._policy and self._policy.scope_at(page_url).redirect_refusal(url):
            raise AgetError(Reason.OUT_OF_SCOPE, "The frame is out of scope.")
        # A frame's address must not change the page's own warnings or crawl delay.
        framed = copy.copy(fetch)
        framed.warnings = []
        await self.check(framed, url)

    async def check_asset(self, fetch: Fetch, url: str) -> None:
        """A file that a page needs may lie outside the scope. The other rules hold for it too."""
        if self._policy and self._policy.action_at(url):
            raise AgetError(Reason.OUT_OF_SCOPE, "The address may change something on the site.")
        self.reach.check(fetch.start_url, url)
        if self._robots:
            rules = await asyncio.shield(self._robots.rules(url))
            if refusal := rules.refusal(url):
                raise refusal.with_traceback(None)
            fetch.crawl_delay = rules.crawl_delay

    def check_scope(self, fetch: Fetch, url: str) -> None:
        if self._replay.sessions and not self._replay.covers(url) and fetch.login_headers is not None:
            warning = (
                f"A redirect led to {urls.host(url)}, outside the session's scope, and went on without it."
            )
            if warning not in fetch.warnings:
                fetch.warnings.append(warning)
        self.reach.check(fetch.start_url, url)
        # The start page sets the scope, so its own redirects are free.
        scope = self._policy and self._policy.scope
        if scope and fetch.target and (reason := scope.redirect_refusal(url)):
            self._check_login(fetch.target, url)
            raise AgetError(
                Reason.OUT_OF_SCOPE,
                f"The page redirected out of scope ({reason}), to {urls.redacted(url)}.",
                f"To follow it, see {_WIDENING_FLAGS[reason]}." if reason in _WIDENING_FLAGS else None,
            )
        self.check_action(fetch, url)

    def check_action(self, fetch: Fetch, url: str) -> None:
        """A crawl requests no address that acts, unless the user typed one."""
        policy, target = self._policy, fetch.target
        if not (policy and target and (action := policy.action_at(url))):
            return
        # The start page may lead through a login's own steps, which can look doubtful.
        if target.number or (action == "action" and not policy.action_at(target.url)):
            self._check_login(target, url)
            raise AgetError(
                Reason.OUT_OF_SCOPE,
                f"{urls.redacted(url)} may change something on the site, so it was not requested.",
                "If it is only a page, fetch it with aget get.",
            )

    async def check_robots(self, fetch: Fetch, url: str) -> None:
        if self._robots and fetch.target and urls.is_http(url):
            rules = await self._robots.rules(url)
            scope = self._policy and self._policy.scope
            if rules.unreachable and scope and scope.same_origin(url):
                # A resumed run or a late worker, which would else fail every page that is waiting.
                self._stop_signal.stop(rules.unreachable)
            if refusal := rules.refusal(url):
                self._check_login(fetch.target, url)
                raise refusal.with_traceback(None)
            fetch.crawl_delay = rules.crawl_delay

    def _check_login(self, target: Target, url: str) -> None:
        """A login page that aget may not fetch is known by its address, and is the more useful cause."""
        if is_login_address(url) and not is_login_address(target.url):
            raise login_required(target.url, self._replay.sessions)
