"""Whole processes on one manual page, beside `curl URL | trafilatura --markdown`."""

import os
import tempfile

from harness import BIN, manual, race, serve, shell

if __name__ == "__main__":
    with serve(manual("postgresql")) as origin, tempfile.TemporaryDirectory() as os.environ["AGET_HOME"]:
        url = f"{origin}/sql-createindex.html"
        contenders = {
            "curl | trafilatura --markdown": shell(f"curl -s {url} | {BIN}/trafilatura --markdown"),
            "aget get, uncached": shell(f"{BIN}/aget get {url} --fresh"),
            "aget get, cache hit": shell(f"{BIN}/aget get {url}"),
        }
        race(contenders, rounds=41)
