"""What the MCP server's own command line allows. No tool argument can widen it."""

import os
from pathlib import Path
from typing import NamedTuple

from aget import urls
from aget.envelope import Json
from aget.errors import AgetError, Code
from aget.jobs import inputs
from aget.store import runs
from aget.store.collection import Collection
from aget.store.output_folder import item_folder


class Acting(NamedTuple):
    """Named as the options of `browse open`."""

    allow_actions: bool = False
    allow_submit: bool = False
    allow_sensitive_input: bool = False
    capture_screenshot: bool = False
    cdp_port: int | None = None


class Consent:
    def __init__(
        self,
        sessions: tuple[str, ...],
        folders: tuple[Path, ...],
        private_content: bool,
        acting: Acting | None = None,
    ) -> None:
        self.sessions, self.acting = sessions, acting or Acting()
        self._folders = [folder.resolve() for folder in folders]
        self._private_content = private_content
        # Naming a session allows what this server fetches with it, but no other private run.
        self.own_runs: set[str] = set()

    @property
    def allows_logins(self) -> bool:
        """A saved one, or a password in a URL."""
        return bool(self.sessions) or self._private_content

    def check_fetch(self, addresses: list[str], session: str | None) -> None:
        if session is not None and session not in self.sessions:
            raise _refusal(f"The session {session!r}", "--session NAME")
        for url in addresses:
            self._check_url(url)
            if url != urls.without_credentials(url) and not self._private_content:
                raise _refusal("A URL with a password", "--allow-private-content")

    def to_act(self, source: str, session: str | None) -> Json:
        """The consent with which a browser opens."""
        allowed = self.acting._asdict() | {"allow_private_content": self.allows_logins}
        if source != "current-tab":
            self.check_fetch([source], session)
            return allowed | {"cdp_port": None}
        if self.acting.cdp_port is None:
            raise _refusal("The user's tab", "--cdp-port PORT --allow-private-content")
        return allowed

    def page(self, run: str, item: int | None) -> tuple[str, bool]:
        """What `runs.find_page` knows a page by, and whether it may be shown though private."""
        name = run if item is None else str(item_folder(self._folder(run), item))
        if item is None and os.sep in run:
            self._check_path(Path(run))
        page = runs.find_page(name)
        self._check_url(page.url)
        return page.name, self._allows_private(run if item is not None else page.name)

    def collection(self, run: str) -> tuple[Path, bool]:
        folder, is_allowed = self._folder(run), self._allows_private(run)
        for row in Collection(folder, is_allowed).rows.values():
            self._check_url(row["url"])
        return folder, is_allowed

    def _allows_private(self, run: str) -> bool:
        return self._private_content or run in self.own_runs

    def _folder(self, run: str) -> Path:
        if run.startswith("run-") and os.sep not in run:
            return runs.find(run)
        self._check_path(path := Path(run).expanduser().absolute())
        return path.parent if path.is_file() else path

    def _check_url(self, url: str) -> None:
        if urls.is_file(url):
            self._check_path(inputs.local_path(url) if self._folders else Path())

    def _check_path(self, path: Path) -> None:
        if not any(path.resolve().is_relative_to(folder) for folder in self._folders):
            raise _refusal("That local path", "--allow-files FOLDER")


def by_the_user(flag: str) -> str:
    return f"Only the user can allow it, by adding {flag} to the aget mcp command."


def _refusal(subject: str, flag: str) -> AgetError:
    return AgetError(Code.REQUIRES_USER_ACTION, f"{subject} is not available.", by_the_user(flag))
