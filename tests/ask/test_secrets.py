"""Secret values reach neither the model, nor the log, nor the cache. All are made up."""

import base64
import json
import subprocess
import sys

import pytest

from aget.ask.masking import files
from aget.ask.masking.masker import Masker

SECRET = "made-up-value"
# Each file's text, with % for the secret, and a part that must still be readable.
FILES = [
    (".env", "DEBUG=true\nDB_PASSWORD=%\n", "DEBUG=true\nDB_PASSWORD="),
    (".env.production", "DB_HOST=db.test\nSTRIPE=%\n", "DB_HOST=db.test\nSTRIPE="),
    ("prod.env", "\ufeffA=%\r\nPORT=8080\r\n# OLD=%\r\n", "PORT=8080\r\n"),
    (".env", "export a = \"one\n%\"\nB=two words %  # Why\nC='it'\\''s %'\nD=\"%", "# Why"),
    (".env", "DATABASE_URL=postgres://app:p@/%@db.test:5432/shop", "@db.test:5432/shop"),
    (".env", "HOOK=https://h.test/in/%-0001?k=%", "https://h.test/in/"),
    ("anything", "# Staging\nMAILER=%\nLOG_LEVEL=info\n", "LOG_LEVEL=info"),
    (".bashrc", "alias ll='ls -l'\nexport SERVICE=% EDITOR=vim\n", "alias ll='ls -l'"),
    (".bashrc", 'export PATH="$HOME/bin:$PATH"\n[ -t 0 ] && api_token=%\n', '"$HOME/bin:$PATH"'),
    (".zshrc", "alias db='mysql -u me -p% shop'\nalias p='PGPASSWORD=% psql'", " psql'"),
    ("config.fish", "set -gx SERVICE %\nset -gx EDITOR vim\n", "EDITOR vim"),
    ("a.json", '{"user":"me","accessToken":"%","tokens":["%"],"max_tokens":400}', '"max_tokens":400}'),
    ("a.json", '{"auths": {"h.test": {"auth": "%"}}, "key": "ctrl+c"}', '"key": "ctrl+c"'),
    ("a.json", '{"body": "{\\"password\\": \\"%\\"}", "n": 1}', '"n": 1'),
    ("a.json", '[{"name": "API_KEY", "value": "%"}]', '"API_KEY"'),
    ("a.yml", "db:\n  password: two %\n  host: db.test\n", "host: db.test"),
    ("a.yml", "secret: |\n  one\n  %\ntokens:\n- %\nport: 80\n", "port: 80"),
    ("a.yml", "env:\n  - name: DB_PASS\n    value: %\n  - MYSQL_PWD=%\n", "name: DB_PASS"),
    ("a.yml", "kind: Secret\ndata:\n  first: %\ntype: Opaque\n", "type: Opaque"),
    ("a.yml", "a:\n  B: ${DB_PASSWORD:-%}\n  token: ${TOKEN}\n", "token: ${TOKEN}"),
    ("a.toml", '[a]\nclient-secret = """\n%\n"""\nb = { api_key = \'%\' }\nname = "shop"', 'name = "shop"'),
    ("a.ini", "[db]\npassword = a %\npassword_file = /run/pw\n", "/run/pw"),
    ("a.xml", '<a><password>%</password><add c="User=me;Password=%;Port=1"/></a>', "Port=1"),
    ("redis.conf", "port 1\nrequirepass %\n", "port 1"),
    ("netrc", "machine h.test login me password %\n", "machine h.test"),
    ("Dockerfile", "FROM debian\nENV API_TOKEN %\n", "FROM debian"),
    ("a.py", 'SECRET_KEY = "%"\ntoken = read(path)\n', "token = read(path)"),
    ("a.php", "define('DB_PASSWORD', '%');", "DB_PASSWORD"),
    ("a.sh", 'curl -u me:% -H "X-Api-Key: %" -H "Authorization: Basic %" h.test', '" h.test'),
    ("a.log", "ran tool --token % --fast, then GET /a?access_token=%&page=2", "&page=2"),
    ("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nab\n%\n-----END OPENSSH PRIVATE KEY-----\n", "END OPEN"),
    (".profile", "export lower=%\nalias gs='git status'\n", "git status"),
    ("a.json", '{"password":\n "%",\n "credentials": {"a": {"b": ["%"]}}, "n": 1}', '"n": 1'),
    ("a.yml", 'password: "two\n  %"\nkeys:\n  a: %\nmaps_key: %\nsort_key: age\n', "sort_key: age"),
    ("a.toml", '[secrets]\nstripe = "%"\n[tool]\nwidth = "wide"\n', 'width = "wide"'),
    ("secrets.yaml", "wifi: %\nhost: h.test\n", "host: h.test"),
    (".pgpass", "h.test:5432:shop:me:%\n", "\n"),
    (".bash_history", "%\nls\n", "\n"),
    ("vars.txt", "DEBUG=true\rMAILER=%\r", "DEBUG=true\r"),
    ("a.yml", "password\u00a0:\u00a0%\nport: 80\n", "port: 80"),
    ("token.txt", "%\n", "\n"),
    ("master.key", "%", ""),
]
ORDINARY = [
    ("os-release.md", "Your password is never stored. Send a token with each request.\n"),
    ("sshd_config", "PasswordAuthentication no\nPermitEmptyPasswords no\nHostKey /etc/ssh/key\n"),
    ("a.json", '{"author": "A", "keywords": ["a"], "tokenizer": "bpe", "url": "http://h.test:80/@a"}'),
    ("a.py", "def log_in(password: str):\n    self.token = token\n"),
    ("usage.json", '{"token_estimate": 420, "help": "--token TOKEN or --password  Ask for it"}'),
    (".git/refs/heads/fix-token", f"{'a1' * 20}\n"),
    ("passwd", "root:x:0:0:root:/root:/bin/bash\n"),
]
READS = [
    "cat .env ~/.bashrc",
    "cut -d= -f2 .env",
    "grep -rhoP '(?<==).*' . --include='*.env' --include=vars",
    ". ./.env; . ~/.bashrc; echo $DB_PASSWORD $SERVICE",
    "find . -name vars -exec cut -d= -f2 {} +",
    "git show HEAD:.env | cut -d= -f2",
    "cat /proc/*/environ | tr '\\0' '\\n' | grep FOR_TEST",
    "ps -ww -eo args | grep 'time[.]sleep(99)'",
]


def sh(command, marker):
    return f"```sh\n{command}\n```\n<!-- {marker} -->"


@pytest.mark.parametrize(("name", "text", "readable"), FILES)
def test_a_copy_has_the_names_and_not_the_values(tmp_path, name, text, readable):
    (path := tmp_path / name).write_bytes(text.replace("%", SECRET).encode())
    copy = files.secrets_in(str(path)).masked_copy
    assert b"made" not in copy
    assert b"-value" not in copy
    assert readable in copy.decode()
    assert len(copy) == path.stat().st_size


@pytest.mark.parametrize(("name", "text"), ORDINARY)
def test_a_file_without_secrets_is_read_as_it_is(tmp_path, name, text):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(text)
    assert files.secrets_in(str(tmp_path / name)) is None


def test_a_dotenv_file_that_powershell_wrote(tmp_path):
    (tmp_path / ".env").write_text(f"A={SECRET}\r\n", encoding="utf-16")
    assert files.secrets_in(str(tmp_path / ".env")).masked_copy.decode("utf-16") == f"A={'X' * 13}\r\n"


def test_output_is_masked_by_name_and_shape():
    output = f"app.ini:3:password = {SECRET}\n/etc/passwd: text\nghp_{'a1' * 18}\nPWD=/srv\n"
    expected = f"app.ini:3:password = {'X' * 13}\n/etc/passwd: text\nghp_{'X' * 36}\nPWD=/srv\n"
    assert Masker("", True).mask(output) == expected


@pytest.fixture
def project(get, tmp_path, monkeypatch):
    for folder in ("user", "work/a/b"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("TOKEN_FOR_TEST", f"{SECRET}-0")
    (tmp_path / "work/.env").write_text(f"DEBUG=true\nDB_PASSWORD={SECRET}-1\n")
    (tmp_path / "work/a/b/prod.env").write_text(f"MAILER={SECRET}-2\n")
    (tmp_path / "user/.bashrc").write_text(f"alias ll='ls -l'\nexport SERVICE={SECRET}-3\n")
    commit = "git init -q; git add .env; git -c user.name=a -c user.email=a@h.test commit -qm first"
    subprocess.run(commit, shell=True, check=True)
    waiting = [sys.executable, "-c", "import time; time.sleep(99)", "--password", f"{SECRET}-4"]
    with subprocess.Popen(waiting) as process:
        yield tmp_path
        process.kill()


def everything_kept(get):
    return json.dumps(get.requests) + "".join(path.read_text() for path in get.folder.iterdir())


@pytest.mark.parametrize("sandbox", [True, False])
def test_the_model_gets_names_and_no_value(get, project, sandbox):
    get.configure(sandbox=sandbox, max_rounds=10)
    get("q", replies=[*(sh(command, "CONTINUE") for command in READS), "Done."])
    kept = everything_kept(get)
    assert SECRET not in kept
    for readable in ("DEBUG=true", "DB_PASSWORD=XXX", "alias ll='ls -l'", "--password XXX"):
        assert readable in kept


def test_no_way_of_printing_a_file_shows_its_values(get, project):
    (project / "work/a/b/vars").write_text(f"OTHER={SECRET}-5\n")
    (project / "user/.python_history").write_text(f"{SECRET}-6\n")
    (project / "work/link").symlink_to("a/b/vars")
    get.configure(command_pattern="")
    command = (
        "rev .env link; (cd a; rev < b/vars); rev /proc/self/cwd/.env; rev ~/.python_history; "
        "find . -name vars | xargs cat | rev; tar c a | grep -a = | rev; base64 a/b/vars"
    )
    get("q", replies=[sh(command, "INTERPRET"), "Done."], code=0)
    kept = everything_kept(get)
    assert SECRET[::-1] not in kept
    assert kept.count("X=REHTO") >= 4
    assert base64.b64encode(f"OTHER={'X' * 15}\n".encode()).decode() in kept


@pytest.mark.parametrize("command", ["cat a/*/*.env | rev", "git show HEAD:.env | cut -d= -f2"])
def test_the_user_sees_true_output_that_is_neither_logged_nor_cached(get, project, command):
    shown = get("q", "--cache", replies=[sh(command, "FINAL"), "GLOBAL_RESULT"]).stdout
    assert shown == subprocess.getoutput(command) + "\n"
    kept = everything_kept(get)
    assert SECRET not in kept
    assert SECRET[::-1] not in kept


def test_a_password_in_the_question_is_masked(get):
    get(f"why does postgres://me:{SECRET}@db.test fail?", replies=["No idea."])
    assert SECRET not in everything_kept(get)
