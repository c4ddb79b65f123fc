"""A folder for browser profiles that goes when this process does, however it ends."""

import os
import subprocess
import tempfile

# Nothing is sent, so `read` returns when this process is gone. A dying Chrome may still write for a moment.
_SWEEP = 'trap "" HUP INT TERM; read _; for _ in 1 2 3 4 5; do rm -rf -- "$0"; sleep 0.4; done'


def adopt() -> str:
    """Playwright and Chrome put their files in TMPDIR. Chrome itself ends when its pipe closes."""
    folder = tempfile.mkdtemp(prefix="aget-")
    far_end, _held_until_exit = os.pipe()
    subprocess.Popen(
        ["/bin/sh", "-c", _SWEEP, folder],
        stdin=far_end,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        start_new_session=True,
    )
    os.close(far_end)
    os.environ["TMPDIR"] = folder
    return folder
