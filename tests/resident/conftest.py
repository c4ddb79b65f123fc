import pytest

from support.processes import marked
from support.site import wait_until


@pytest.fixture(autouse=True)
def scratch(aget, home, short_folder, monkeypatch):
    """The temporary folder. However a test ends the resident process, no process or file may stay."""
    folder = short_folder
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    aget("warm", "stop")
    wait_until(lambda: not marked(f"TMPDIR={folder}") and not list(folder.iterdir()))
