"""macOS's `sandbox-exec`."""

import subprocess
from pathlib import Path
from typing import Any

from aget.ask.masking.masker import Masker
from aget.ask.sandbox import secrets
from aget.ask.sandbox.unavailable import Unavailable

_PROGRAM = "/usr/bin/sandbox-exec"
# The last rule that matches decides. Paths come as parameters, so that none is read as a rule.
_PROFILE = """
(version 1)
(deny default)
(allow process-fork process-exec process-info* sysctl-read file-read* iokit-get-properties)
(allow signal (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))
(allow file-write* (subpath (param "SCRATCH")))
(deny file-read-data (regex #"^/dev/r?disk"))
"""
_NETWORK = "(allow network* system-socket mach-lookup)"


class MacSandbox:
    name = "sandbox-exec"

    def __init__(self, allow_network: bool) -> None:
        self._allow_network = allow_network
        try:
            trial = self.command(["/usr/bin/true"], Path("/private/var/empty"))
            subprocess.run(trial, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            raise Unavailable("sandbox-exec is missing, or refused get's profile") from None

    def command(self, argv: list[str], scratch: Path) -> list[str]:
        hidden = {f"SECRET{number}": path for number, path in enumerate(sorted(secrets.paths()))}
        rules = [f'(deny file-read-data (subpath (param "{name}")))' for name in hidden]
        profile = "\n".join([_PROFILE, *([_NETWORK] if self._allow_network else []), *rules])
        parameters = [f"-D{name}={path}" for name, path in {"SCRATCH": scratch, **hidden}.items()]
        return [_PROGRAM, "-p", profile, *parameters, *argv]

    def start(
        self, argv: list[str], scratch: Path, options: dict[str, Any], masker: Masker
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(self.command(argv, scratch), **options)

    def end_strays(self) -> None:
        """macOS offers no way to find them."""
