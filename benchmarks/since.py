"""A crawl of the PostgreSQL manual with --since when nothing has changed, beside the first crawl."""

import tempfile

from harness import BIN, manual, race, serve, shell

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, serve(manual("postgresql")) as origin:
        crawl = f"AGET_HOME=home {BIN}/aget crawl {origin}/index.html --large --limit 5000 --delay 0 --output-dir out"
        contenders = {
            "The first crawl": shell(f"cd $(mktemp -d -p {scratch}) && {crawl}"),
            "With --since": shell(f"cd {scratch} && {crawl} --since out"),
        }
        race(contenders, rounds=3)
