"""What get shows: the answer on stdout, and its working on stderr."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

from aget import terminal
from aget.ask.config import Settings

if TYPE_CHECKING:
    from rich.console import Console


class Display:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._hidden: bool = settings["hide-process"]
        self._console = self._vivid(sys.stderr)

    def warn(self, text: str, always: bool = False) -> None:
        if always or not self._hidden:
            self._tell(f"warning: {text}", "yellow")

    def note(self, text: str) -> None:
        if not self._hidden:
            self._tell(text, "dim")

    def command(self, command: str) -> None:
        if not self._hidden:
            self._tell(_shown(command), "bold cyan")

    def confirm(self, command: str) -> bool:
        self._tell(_shown(command), "bold cyan")
        print("Run this command? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    @contextlib.contextmanager
    def waiting(self, text: str) -> Iterator[None]:
        if self._console and not self._hidden:
            with self._console.status(f"{text}...", spinner="dots"):
                yield
        else:
            self.note(f"{text}...")
            yield

    def output(self, text: str, stream: TextIO | None = None) -> None:
        """A command's own output: exact for a program, and without control sequences for a terminal."""
        stream = stream or sys.stdout
        if stream.isatty():
            text = terminal.harmless(text) + ("" if text[-1:] in ("", "\n") else "\n")
        stream.buffer.write(text.encode(errors="surrogateescape"))
        stream.flush()

    def answer(self, markdown: str) -> None:
        if self._settings["external-display"] and (console := self._vivid(sys.stdout)):
            from rich.markdown import Markdown

            # An entity such as &#27; must not turn back into a control character.
            console.print(Markdown(terminal.harmless(markdown).replace("&#", "&amp;#"), hyperlinks=False))
        else:
            terminal.show(markdown)

    def _tell(self, text: str, style: str) -> None:
        if self._console:
            self._console.print(
                terminal.harmless(text), style=style, markup=False, highlight=False, emoji=False
            )
        else:
            terminal.tell(text)

    def _vivid(self, stream: TextIO) -> "Console | None":
        if not (self._settings["vivid"] and stream.isatty()):
            return None
        from rich.console import Console

        return Console(file=stream)


def _shown(command: str) -> str:
    """Every character of it, so that the user approves what will really run."""
    return "$ " + "\n  ".join(map(terminal.escaped, command.split("\n")))
