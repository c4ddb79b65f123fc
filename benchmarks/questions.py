"""Model-written questions on long manual pages: does `--query … --max-tokens 800` hold the answer?"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import BIN, manual, serve

from aget.reading.outline import plain

QUESTIONS = json.loads(Path(__file__).with_name("questions.json").read_bytes())

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as os.environ["AGET_HOME"],
        serve(manual("python")) as python,
        serve(manual("postgresql")) as postgresql,
    ):
        answered = shown = total = 0
        for name, path, question, answer in QUESTIONS:
            url = f"{python if name == 'python' else postgresql}/{path}"
            command = [
                BIN / "aget",
                "--envelope",
                "json",
                "get",
                url,
                "--query",
                question,
                "--max-tokens",
                "800",
            ]
            data = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["data"]
            shown, total = shown + data["reading"]["shown_tokens"], total + data["reading"]["total_tokens"]
            if answer in plain(data["content"]):
                answered += 1
            else:
                print(f"Missed: {question}")
        print(
            f"{answered} of {len(QUESTIONS)} answered, with {shown} of {total} tokens ({1 - shown / total:.1%} saved)"
        )
