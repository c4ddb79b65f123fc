"""Fills a new Gitea and a new Django project with what the tasks of browse.py look for.

python benchmarks/browse_apps.py GITEA_URL USER PASSWORD     # an administrator named tester
python manage.py shell < benchmarks/browse_users.py
"""

import base64
import json
import sys
import urllib.request

TOPICS = ["retry policy", "queue size", "log format", "start-up time", "worker names", "config reload"]
DEADLOCK = (
    "Two workers stop when both drain the queue.\n\n<details><summary>Stack trace</summary>\n\n"
    "```\nLockTimeout: drain_lock held by worker-7\n```\n\n</details>"
)


def main(origin: str, user: str, password: str) -> None:
    def post(path: str, **body: object) -> dict:
        login = base64.b64encode(f"{user}:{password}".encode()).decode()
        headers = {"Content-Type": "application/json", "Authorization": f"Basic {login}"}
        request = urllib.request.Request(f"{origin}/api/v1{path}", json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    post("/user/repos", name="queue", private=True, auto_init=True, description="A job queue")
    post("/user/repos", name="billing", private=True, auto_init=True, description="Invoices in batches")
    repo = f"/repos/{user}/queue"
    bug = post(f"{repo}/labels", name="bug", color="#ee0701")["id"]
    post(f"{repo}/labels", name="docs", color="#0075ca")
    post(f"{repo}/issues", title="Choose a licence", body="MIT would do.")
    post(f"{repo}/issues", title="Deadlock on shutdown", body=DEADLOCK, labels=[bug])
    post(f"{repo}/issues/2/comments", body="Workaround: set DRAIN_SERIAL=1.")
    post(f"{repo}/issues", title="Drop the old scheduler", body="Nothing uses it.", closed=True)
    for number in range(24):
        post(
            f"{repo}/issues", title=f"Review the {TOPICS[number % 6]}, part {number // 6 + 1}", body="To do."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
