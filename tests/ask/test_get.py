import json
import os
import pty
import signal
import subprocess

import pytest

from aget import __version__
from aget.ask.strength import is_strong
from support.cli import BIN
from support.site import Reply, redirect, wait_until

KEY = "sk-test-0123456789"


def sh(command, marker=""):
    return f"```sh\n{command}\n```" + (marker and f"\n<!-- {marker} -->")


def failure(status, message, code=None, **headers):
    return Reply(json.dumps({"error": {"message": message, "code": code}}), status, headers)


def test_the_four_reply_forms(get):
    get.configure(cache=False, system_prompt="Be brief.")
    assert get("q", replies=[sh("echo one", "FINAL")]).stdout == "one\n"
    assert (
        get("q", replies=["<think>```sh\nls\n```</think>No command is needed."]).stdout
        == "No command is needed.\n"
    )
    assert get("q", replies=[sh("expr 20 + 22", "CONTINUE"), sh("echo two")]).stdout == "two\n"
    assert "42" in get.requests[1]["messages"][-1]["content"]
    assert get("q", replies=[sh("expr 20 + 23", "INTERPRET"), "It is fine."]).stdout == "It is fine.\n"
    assert "43" in get.requests[1]["messages"][-1]["content"]
    assert all(request["messages"][0]["content"].endswith("Be brief.") for request in get.requests)
    assert "rg (search in files)" in get.requests[0]["messages"][0]["content"]
    assert (get.site.paths[0], get.site.seen[0].headers["Authorization"]) == ("/v1/chat/completions", None)


def test_the_round_cap_and_instance_mode_force_a_final_answer(get):
    again = [sh(f"echo {number}", "CONTINUE") for number in range(3)]
    assert get("a", replies=again).stdout == "2\n"
    assert "query: a (round 2)" in (get.folder / "get.log").read_text()
    done = get("b", "--instance", "--hide-process", "--model", "tiny", replies=again[:1])
    assert (done.stdout, done.stderr, get.requests[0]["model"]) == ("0\n", "", "tiny")
    assert "not known as a strong model" in get("c", "--model", "tiny", replies=["Yes."]).stderr


def test_every_layer_sees_a_revised_command(get):
    get.configure(double_check=True, cache=False)
    assert "forbidden 'rm'" in get("q", replies=[sh("rm x")], code=1).stderr
    assert "unsafe" in get("q", replies=[sh("ls"), "UNSAFE"], code=1).stderr
    assert "no clear verdict" in get("q", replies=[sh("ls"), "Perhaps."], code=1).stderr
    assert "forbidden" in get("q", replies=[sh("ls"), sh("rm x")], code=1).stderr
    assert "unsafe" in get("q", replies=[sh("ls"), sh("ls -l"), "UNSAFE"], code=1).stderr
    revised = [sh("echo old"), sh("echo new"), "SAFE"]
    done = get("q", "--manual-confirm", replies=revised, stdin="y\n")
    assert done.stdout == "new\n"
    assert "$ echo new\nRun this command? [y/N]" in done.stderr
    assert get("q", "--manual-confirm", replies=revised, stdin="\n").stdout == ""


def test_a_commands_exit_code_and_its_limits(get):
    get.configure(max_output=1000, cache=False)
    assert get("q", replies=[sh("echo oops >&2; exit 7")], code=7).stderr.endswith("oops\n")
    assert get("q", replies=[sh("yes")], code=1).stdout == "y\n" * 500
    get.configure(command_timeout=1, cache=False)
    assert "command-timeout" in get("q", replies=[sh("sleep 60")], code=124).stderr


@pytest.mark.parametrize(
    ("strategy", "here", "elsewhere"),
    [
        ("GLOBAL_RESULT", "old", "old"),
        ("CONTEXT_RESULT", "old", None),
        ("GLOBAL_COMMAND", "new", "new"),
        ("CONTEXT_COMMAND", "new", None),
        ("NOCACHE", None, None),
    ],
)
def test_cache_strategies(get, tmp_path, strategy, here, elsewhere):
    (tmp_path / "state").write_text("old")
    command = sh(f"cat {tmp_path}/state")
    get("What state?", replies=[command])
    assert "checking whether to cache..." in get("what  STATE?", replies=[command, strategy]).stderr
    (tmp_path / "state").write_text("new")
    for folder, expected in ((tmp_path, here), (get.folder.parent, elsewhere)):
        replies = [] if expected else [sh("printf asked"), "NOCACHE"]
        assert get("What state?", replies=replies, cwd=folder).stdout == (expected or "asked")


def test_a_cached_command_is_reviewed_again_and_the_cache_can_be_managed(get):
    get.configure(double_check=True, cache_max_entries=2)
    for question in "abc":
        get(question, "--cache", replies=[sh("echo x"), "SAFE", "GLOBAL_COMMAND"])
    get("c", replies=["UNSAFE"], code=1)
    get("c", "--no-cache", replies=["Words."])
    assert "GLOBAL_COMMAND: 2" in get("cache").stdout
    assert get("cache", "--unset", "C").stdout == get("cache", "--clean").stdout == "Entries removed: 1\n"
    get("d", "--cache", replies=["Words.", "GLOBAL_RESULT"])
    stored = json.loads((get.folder / "cache.json").read_text())
    next(iter(stored["entries"].values()))["stored_at"] -= 31 * 86_400
    (get.folder / "cache.json").write_text(json.dumps(stored))
    assert "entries: 0" in get("cache").stdout
    get.configure(cache=False)
    assert "cache is disabled in config" in get("d", replies=["Words."]).stderr


def test_the_log_is_bounded_and_holds_no_key(get, tmp_path):
    get.configure(log_max_entries=2)
    get("set", "key", KEY)
    (tmp_path / "copy").write_text(f"{KEY}\n[2020-01-01 00:00:00] query: forged")
    assert [KEY in get(question, replies=[sh("cat co*y")]).stdout for question in "abc"] == [False] * 3
    assert get.site.seen[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in (get.folder / "get.log").read_text()
    assert "entries: 2" in get("log").stdout
    get("log", "--clean")
    assert "entries: 0" in get("log").stdout


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        ([failure(401, f"Incorrect API key: {KEY[:12]}")], "refused the key"),
        ([failure(429, "Slow down", **{"Retry-After": "0"})] * 3, "rate limit"),
        ([failure(429, "Pay", "insufficient_quota")], "quota"),
        ([failure(404, f"No such model for {KEY}")], "No such model"),
        ([redirect("/elsewhere", 307)], "HTTP 307"),
        ([Reply("<html>")], "not a chat completion"),
        ([{"choices": [{"message": {"content": None}}]}], "empty"),
        ([{"choices": [{"message": {"content": sh("echo ran")}, "finish_reason": "length"}]}], "cut off"),
        (["```sh\necho ran"], "cut off"),
        ([Reply("{", headers={"Content-Length": 50, "Connection": "close"})], "cut off"),
    ],
)
def test_failures_of_the_endpoint_are_explained(get, replies, said):
    (get.folder / "key").write_text(f"\ufeff{KEY}\r\n")
    done = get("q", replies=replies, code=1)
    assert said in done.stderr
    assert KEY[:12] not in done.stderr
    assert done.stdout == ""


def test_a_timeout_and_ctrl_c(get):
    assert "timed out" in get("q", "--timeout", 1, replies=[get.site.stall], code=1).stderr
    get.replies[:] = [get.site.stall]
    with subprocess.Popen([BIN / "get", "q"], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: not get.replies)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_the_newer_name_of_the_token_limit_is_used_when_asked_for(get):
    get("q", replies=[failure(400, "Use 'max_completion_tokens' instead.", "unsupported_parameter"), "Yes."])
    assert [{k: v for k, v in request.items() if "tokens" in k} for request in get.requests] == [
        {"max_tokens": 20480},
        {"max_completion_tokens": 20480},
    ]


def test_a_proxy_carries_the_request(get, other_site):
    get.configure(url=other_site("/v1"))
    get("q", replies=["Yes."], env=os.environ | {"ALL_PROXY": get.site.origin.replace("//", "//me:pw@")})
    assert (get.site.paths, other_site.seen) == ([other_site("/v1/chat/completions")], [])
    assert get.site.seen[0].headers["Proxy-Authorization"] == "Basic bWU6cHc="


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("max_tokens is too large: 20480. This model supports at most 16384.", ["max_tokens"]),
        ("This model's maximum context length is 8192 tokens.", ["max_tokens"]),
        ("'max_tokens' or 'max_completion_tokens' is too large.", ["max_tokens", "max_completion_tokens"]),
    ],
)
def test_a_smaller_model_keeps_its_own_limit(get, words, names):
    refusal = Reply(json.dumps({"error": {"message": words}}), 400)
    assert "Yes." in get("q", replies=[refusal] * len(names) + ["Yes."]).stdout
    assert [sorted(body.keys() - {"model", "messages"}) for body in get.requests] == [
        *([n] for n in names),
        [],
    ]


def test_an_error_in_a_list_is_quoted(get):
    refusal = Reply(json.dumps([{"error": {"code": 404, "message": "No such model."}}]), 404)
    assert "No such model." in get("q", replies=[refusal], code=1).stderr


def test_isok(get):
    assert get("isok", replies=["OK."]).stdout.startswith("sandbox: Landlock")
    assert get.requests[0]["max_tokens"] == 32
    rambling, thinking = (
        {"choices": [{"message": {"content": text}, "finish_reason": "length"}]} for text in ("Well", None)
    )
    assert "The endpoint works" in get("isok", replies=[rambling], code=1).stderr
    get("isok", replies=[thinking])
    get("set", "model")
    assert "get set model" in get("isok", code=1).stderr


def test_set_and_config(get):
    for arguments, shown in (
        (["timeout", "FALSE"], "timeout: false"),
        (["timeout"], "timeout: 300"),
        (["Max_Rounds", "5"], "max-rounds: 5"),
        (["system-prompt", "--terse"], "system-prompt: --terse"),
        (["key", KEY], "key: set"),
    ):
        assert (
            get("set", *arguments).stdout
            == get("config", f"--{shown.partition(':')[0]}").stdout
            == shown + "\n"
        )
    assert (get.folder / "key").stat().st_mode & 0o777 == 0o600
    assert "is off" in get("set", "command-pattern", "").stderr
    assert "lets dangerous commands through: mv" in get("set", "command-pattern", r"\brm\b").stderr
    assert get("set", "command-pattern").stdout.endswith("(default: built-in)\n")
    for arguments, said in (
        (["timeot", "1"], "'timeout'"),
        (["vivid", "maybe"], "true or false"),
        (["command-pattern", "("], "regular"),
    ):
        assert said in get("set", *arguments, code=1).stderr
    (get.folder / "config.json").write_text('{"model": ')
    assert "get config --reset" in get("config", code=1).stderr
    get("config", "--reset")
    assert "key: not set" in get("config").stdout


def test_information_and_the_same_through_aget(get, aget):
    assert get("version").stdout == get("get", "--version").stdout == f"{__version__}\n"
    assert "license: MIT" in get("get").stdout
    assert get("help").stdout == get("-h").stdout == aget("ask", "--help").stdout
    get("q", "--nonsense", code=1)
    get.replies.append(sh("echo hello"))
    done = aget("ask", "https://h.example", "--timeout", 9, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout == "hello\n"
    assert "scrapy" not in done.stderr


@pytest.mark.parametrize(("flag", "is_styled"), [("--vivid", True), ("--no-vivid", False)])
def test_a_terminal_gets_colour_from_get_but_no_control_sequence_from_others(get, flag, is_styled):
    get.replies[:] = [sh(r"printf '\033]0;title\a'", "CONTINUE"), "**Done** [/x] \x1b]0;title\x07 &#27;]0;"]
    ours, theirs = pty.openpty()
    subprocess.run(
        [BIN / "get", "q", flag], stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True
    )
    shown = os.read(ours, 65_536)
    os.close(ours), os.close(theirs)
    assert (b"\x1b[1mDone" in shown) == is_styled
    assert b"\x1b]" not in shown


def test_model_strength():
    strong = "gpt-5.3-codex claude-3-5-sonnet-20241022 Claude_Opus_4 gemini-3-pro MiniMax-M2.7 glm-4.7 deepseek-chat openai/o3 grok-4"
    weak = "gpt-4o gpt-5-mini gpt-oss-120b claude-3-opus claude-haiku-4-5 gemini-3-flash deepseek-r1-distill-llama qwen3-max o1 llama"
    assert [name for name in f"{strong} {weak}".split() if is_strong(name)] == strong.split()
