import json
import subprocess

import pytest

from support.cli import BIN
from support.site import Reply


class Get:
    """The installed command, and a scripted endpoint that gives `replies` in turn."""

    def __init__(self, site, folder):
        self.site, self.folder, self.replies = site, folder, []
        site["*"] = self._reply
        folder.mkdir(parents=True)
        self.configure()

    def configure(self, **options):
        usual = {"url": self.site("/v1"), "model": "gpt-5", "double-check": False}
        (self.folder / "config.json").write_text(
            json.dumps(usual | {k.replace("_", "-"): v for k, v in options.items()})
        )

    def _reply(self, request):
        reply = self.replies.pop(0)
        if isinstance(reply, str):
            reply = {
                "choices": [{"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}]
            }
        return (
            Reply(json.dumps(reply), type="application/json")
            if isinstance(reply, dict)
            else reply(request)
            if callable(reply)
            else reply
        )

    @property
    def requests(self):
        return [json.loads(request.body) for request in self.site.seen]

    def __call__(self, *args, replies=(), code=0, stdin="", **options):
        self.replies[:] = replies
        self.site.seen.clear()
        done = subprocess.run(
            [BIN / "get", *map(str, args)], input=stdin, capture_output=True, text=True, timeout=90, **options
        )
        assert (done.returncode, self.replies) == (code, []), done.stderr
        assert "Traceback" not in done.stderr
        assert "unexpectedly" not in done.stderr
        return done


@pytest.fixture
def get(site, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    return Get(site, tmp_path / "config/get")
