"""Deletes temporary files however this process ends."""

import os
import subprocess

# Nothing is sent, so `read` returns when the pipe closes. A dying program may still write for a moment.
_SWEEP = 'trap "" HUP INT TERM; read _; for _ in 1 2 3 4 5; do rm -rf -- "$0" "$@"; sleep 0.4; done'


def sweep_later(*paths: str) -> int:
    """The paths go when the descriptor that this gives is closed, as it is when the process dies."""
    far_end, held = os.pipe()
    subprocess.Popen(
        ["/bin/sh", "-c", _SWEEP, *paths],
        stdin=far_end,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        start_new_session=True,
    )
    os.close(far_end)
    return held
