"""Runs the command line in a process of its own, and checks each envelope against the published schema."""

import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent

_SCHEMAS = {
    n: json.loads(files("aget.schemas").joinpath(f"{n}.json").read_text()) for n in ("envelope", "manifest")
}
_REGISTRY = [Resource.from_contents(schema) for schema in _SCHEMAS.values()] @ Registry()


def conforming(value, schema):
    Draft202012Validator(_SCHEMAS[schema], registry=_REGISTRY).validate(value)
    return value


def read_manifest(folder):
    return conforming(json.loads((folder / "manifest.json").read_bytes()), "manifest")


class Aget:
    def start(self, *args, env=None, **options):
        """The installed command in a new interpreter, from end to end. Calling `aget` forks a loaded one."""
        options = {
            "executable": BIN / "aget",
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "stdin": subprocess.DEVNULL,
        } | options
        command = [BIN / "aget", *map(str, args)]
        return subprocess.Popen(command, env=os.environ | (env or {}), encoding="utf-8", **options)

    def fork(self, *args, **options):
        """Like `start`, at a fraction of its cost."""
        return self.start(*args, executable=None, **options)

    def __call__(self, *args, code=0, stdin=None, executable=None, **options):
        with self.start(*args, stdin=subprocess.PIPE, executable=executable, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=180)
            finally:
                process.kill()
        assert process.returncode == code, (out, err)
        assert "Traceback" not in err
        return subprocess.CompletedProcess(args, code, out, err)

    def envelope(self, *args, **options):
        done = self("--envelope", "json", *args, **options)
        assert done.stderr == ""
        assert done.stdout.count("\n") == 1
        return conforming(json.loads(done.stdout), "envelope")

    def data(self, *args, **options):
        return self.envelope(*args, **options)["data"]

    def error(self, *args, code=1, **options):
        done = self("--envelope", "json", *args, code=code, **options)
        assert done.stdout == ""
        return conforming(json.loads(done.stderr), "envelope")["error"]
