"""Which files a page may be given."""

import os
from pathlib import Path

from aget.errors import AgetError, Code, Reason
from aget.jobs.acting import ActingJob
from aget.store import files


def allowed_file(job: ActingJob, name: str) -> Path:
    """A relative name starts at the folder. Links are followed before the path is judged."""
    assert job.allow_upload
    folder = job.allow_upload.resolve()
    path = Path(os.path.realpath(folder / name.replace("\0", "\ufffd")))
    if not path.is_relative_to(folder):
        message = f"The file is not under {folder}, the folder for uploads."
        raise AgetError(Code.UNSAFE_ACTION, message, "Ask the user to put it there.")
    if not (os.access(path, os.R_OK) and path.is_file()):
        raise AgetError(Reason.FILE_UNREADABLE, f"{path} is no file that can be read.", "Check the path.")
    if job.is_secrets_file(path) or path.is_relative_to((files.home() / "sessions").resolve()):
        raise AgetError(Code.UNSAFE_ACTION, "The file holds secrets or a login, and is never uploaded.")
    return path
