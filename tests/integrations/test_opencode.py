"""The installed OpenCode tools, compiled against OpenCode's own package and run by Node."""

import json
import shutil
import subprocess
from pathlib import Path

import click
import pytest

from aget.cli.main import cli
from support.cli import BIN, Aget, conforming
from support.sessions import save_session
from support.site import page, wait_until

# The commands behind each tool.
COMMANDS = {
    "aget_fetch": ["get", "read"],
    "aget_batch": ["batch"],
    "aget_map": ["map"],
    "aget_crawl": ["crawl"],
    "aget_search_page": ["search-page", "search"],
    "aget_extract": ["extract"],
    "aget_interact": ["interact"],
    "aget_artifacts_list": ["artifacts list"],
    "aget_artifacts_inspect": ["artifacts inspect"],
    "aget_doctor": ["doctor"],
    "aget_session_list": ["session list"],
    "aget_session_inspect": ["session inspect"],
    "aget_session_import_chrome": ["session import chrome"],
}


def succeed(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = shutil.copytree(
        Path(__file__).parent / "opencode", tmp_path_factory.mktemp("opencode") / "project"
    )
    Aget()("setup-skills", "--opencode", "--project-dir", folder)
    succeed("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", cwd=folder)
    succeed("node", "node_modules/typescript/bin/tsc", cwd=folder)
    # OpenCode runs on Bun, which needs no extension in an import.
    built = folder / "built/tools/aget.js"
    built.write_text(built.read_text().replace('/aget_args"', '/aget_args.js"'))
    return folder


@pytest.fixture
def start(project, tmp_path, monkeypatch):
    monkeypatch.setenv("AGET_OPENCODE_BIN", str(BIN / "aget"))

    def start(tool, **args):
        command = ["node", project / "call.js", f"aget_{tool}", json.dumps(args), tmp_path]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    return start


def reply(process, typed=None):
    with process:
        try:
            return conforming(json.loads(process.communicate(typed, timeout=180)[0]), "envelope")
        finally:
            process.kill()


# One test, so that parallel test processes do not each install the packages.
def test_the_tools(project, start, site, tmp_path, monkeypatch):
    def call(tool, **args):
        return reply(start(tool, **args))

    check_names_and_arguments(project)
    check_reading(call, site, tmp_path)
    check_the_other_tools(call, site, tmp_path)
    check_cancelling(start, site)
    check_errors(call, site, tmp_path, monkeypatch)


def check_names_and_arguments(project):
    schemas = json.loads(succeed("node", "call.js", cwd=project))
    assert set(schemas) == set(COMMANDS)
    for name, paths in COMMANDS.items():
        known = set()
        for path in paths:
            command = cli
            for word in path.split():
                command = command.get_command(click.Context(command), word)
            known |= {flag.lstrip("-").replace("-", "_") for param in command.params for flag in param.opts}
        assert set(schemas[name]["properties"]) <= known, name
    assert {"outline", "section", "query", "max_tokens", "offset"} <= set(schemas["aget_fetch"]["properties"])


def check_reading(call, site, folder):
    site["/docs/"] = page("Docs", "flags")
    site["/docs/flags"] = (
        "<main><h1>Flags</h1><p>Both are optional.</p><h2>Trial</h2><p>Use --dry-run first.</p></main>"
    )
    got = call("fetch", url=site("/docs/flags"), query="--dry-run", fresh=True, outline=False)["data"]
    assert "Use --dry-run first." in got["content"]
    assert "optional" in call("fetch", run_id=got["run_id"], section=["section-1"])["data"]["content"]
    assert call("search_page", artifact="last", query="--dry-run")["data"]["matches"][0]["heading"] == "Trial"
    record = call("extract", artifact="last", field=["headings", "links"])["data"]["records"][0]
    assert [heading["text"] for heading in record["values"]["headings"]] == ["Flags", "Trial"]
    assert call("map", url=site("/docs/"))["data"]["links"][0]["url"] == site("/docs/flags")
    assert call("batch", urls=[site("/docs/"), site("/docs/flags")])["data"]["summary"]["succeeded"] == 2
    assert call("crawl", url=site("/docs/"), limit=5, output_dir="-a b; $(c)")["ok"]
    assert (folder / "-a b; $(c)/manifest.json").exists()
    found = call("search_page", manifest="-a b; $(c)", query="trial")["data"]["matches"]
    assert found[0]["url"].startswith(site("/docs/flags"))


def check_the_other_tools(call, site, folder):
    plan = {"schema_version": "aget.actions.v1", "actions": [{"type": "wait", "selector": "main"}]}
    (folder / "plan.json").write_text(json.dumps(plan))
    run_id = call("interact", source=site(), actions="plan.json", allow_actions=True, dry_run=True)["data"][
        "run_id"
    ]
    assert call("artifacts_list")["data"]["runs"][0]["run_id"] == run_id
    assert call("artifacts_inspect", run_id=run_id)["data"]["ok"] is True
    assert call("doctor", check=["binary", "chrome"])["data"]["summary"] == {"ok": 4, "warn": 0, "fail": 0}
    save_session(site, "--show-secrets", cookie="hidden")
    assert call("session_list")["data"]["sessions"] == ["--show-secrets"]
    assert call("session_inspect", name="--show-secrets")["data"]["cookies"][0]["value"] == "<redacted>"
    refused = call(
        "session_import_chrome", name="a", chrome_profile=str(folder / "none"), allow_domain=["a.test"]
    )
    assert (refused["command"], refused["error"]["code"]) == ("session.import.chrome", "requires_user_action")


def check_cancelling(start, site):
    site["/slow"] = site.stall
    waiting = start("batch", urls=[site("/slow")])
    wait_until(lambda: "/slow" in site.paths)
    assert reply(waiting, "cancel\n")["data"]["summary"]["interrupted"] is True


def check_errors(call, site, folder, monkeypatch):
    missing = call("fetch", url=site("/gone"))
    assert (missing["error"]["code"], missing["data"]["status_code"]) == ("http_error", 404)
    assert call("fetch", url="--help")["error"]["code"] == "extraction_failed"
    assert call("fetch", url="raw:\0")["error"]["code"] == "usage_error"
    assert call("search_page", query="no source")["error"]["code"] == "usage_error"
    monkeypatch.setenv("AGET_OPENCODE_BIN", str(folder / "absent"))
    assert call("doctor")["error"]["code"] == "backend_unavailable"
