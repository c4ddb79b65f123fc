"""Has the operating system keep a command from changing the computer, or reading its secrets."""

import subprocess
import sys
from pathlib import Path
from typing import Any, Protocol

from aget.ask.masking.masker import Masker
from aget.ask.sandbox.unavailable import Unavailable

__all__ = ["Sandbox", "Unavailable", "find"]


class Sandbox(Protocol):
    name: str

    def start(
        self, argv: list[str], scratch: Path, options: dict[str, Any], masker: Masker
    ) -> subprocess.Popen[bytes]:
        """As `subprocess.Popen`. The command writes only in `scratch`. `masker` may swap what it opens."""

    def end_strays(self) -> None:
        """Kill what left the command's process group."""


def find(allow_network: bool) -> Sandbox:
    if sys.platform == "linux":
        from aget.ask.sandbox.linux import LinuxSandbox

        return LinuxSandbox(allow_network)
    if sys.platform == "darwin":
        from aget.ask.sandbox.macos import MacSandbox

        return MacSandbox(allow_network)
    raise Unavailable("get has none for this system")
