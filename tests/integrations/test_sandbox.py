"""aget inside an imitation of Codex's Linux sandbox, which refuses most calls on any socket."""

import subprocess
import sys

from support.cli import BIN

CONFINED = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in "connect accept accept4 bind listen getpeername getsockname shutdown sendto getsockopt setsockopt".split():
    rules.add_rule(pyseccomp.ERRNO(errno.EPERM), call)
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


def test_a_local_file_is_read(tmp_path):
    # Larger than a socket's buffer, so that handing it to the worker has to wait.
    (tmp_path / "page.html").write_text(f"<!--{' ' * 2_000_000}--><p>Tea costs three.")
    command = [sys.executable, "-c", CONFINED, BIN / "aget", "get", (tmp_path / "page.html").as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stdout.strip() == "Tea costs three.", done.stderr
