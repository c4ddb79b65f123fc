"""Windows, imitated: its selector loop starts no subprocess."""

import subprocess
import sys

from support.cli import ROOT

AS_ON_WINDOWS = """
import asyncio, sys
del asyncio.SelectorEventLoop._make_subprocess_transport
import aget.limits
platform, sys.platform = sys.platform, "win32"
import aget.settings
sys.platform = platform
from aget.cli.main import main
main()
"""


def test_a_page_is_rendered(site):
    # Large enough to fill the driver's pipes in both directions.
    site["/"] = f"<!--{'x' * 500_000}--><script>document.write('Made here. '.repeat(30_000))</script>"
    command = [sys.executable, "-c", AS_ON_WINDOWS, "get", site(), "--render", "always"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.stdout.count("Made here."), done.stderr) == (30_000, "")
