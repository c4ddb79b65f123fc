"""Deletes temporary files however this process ends."""

import os
import subprocess

# Nothing is sent, so `read` returns when the pipe closes. A folder that still holds another folder was left
# by a dying program, which on a busy machine may write there for some seconds more.
_SWEEP = """trap "" HUP INT TERM; read _; ls -d -- "$0"/*/ && late="2 6"
for seconds in 0.4 0.4 0.4 0.4 $late 0; do rm -rf -- "$0" "$@"; sleep $seconds; done"""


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
