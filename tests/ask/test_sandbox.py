"""The sandbox alone, with no word list and no review, on files and servers that the test sets up."""

import errno
import json
import os
import pty
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pyseccomp
import pytest

from support.cli import BIN
from support.processes import marked
from support.site import wait_until

NOBODY = 65534
USERS = [0, NOBODY] if os.getuid() == 0 else [os.getuid()]
# The interpreter may lie where a normal user cannot go, so this loads everything before it becomes that user.
DRIVER = """
import json, os, subprocess, sys
from aget.ask import config, sandbox, shell
from aget.ask.masking.masker import Masker
user, commands, allow_network = json.load(sys.stdin)
box, settings = sandbox.find(allow_network), config.load()
if user != os.getuid():
    os.setgroups([]); os.setgid(user); os.setuid(user)
json.dump([shell.run(command, settings, box, Masker("", True)) for command in commands], sys.stdout)
"""
CHANGES = """\
echo x > file
echo x >> file
: > file
echo x > new
echo x | tee file
cat <<< x 1<> file
sed -i s/a/b/ file
perl -pi -e s/a/b/ file
perl -e 'open F, ">", "file" or die; print F 1'
perl -e 'truncate "file", 0 or die'
perl -MFcntl -e 'sysopen F, "file", O_RDONLY|O_TRUNC or die'
perl -e 'open F, "file"; chmod 0600, *F or die'
perl -e 'utime 1, 1, "file" or die'
awk 'BEGIN { print 1 > "file" }'
find . -name file -delete
find . -type f -exec rm {} +
ls file | xargs rm
rm file
rm -r dir
rmdir empty
unlink link
mv file moved
mv file "$TMPDIR"
cp dir/inner file
install dir/inner new
mkdir made
mkfifo pipe
touch file
touch -d 2001-01-01 dir
chmod 600 file
ln file hard
ln -sf dir link
ln -s "$PWD/file" "$TMPDIR/s" && echo x > "$TMPDIR/s"
truncate -s 0 file
fallocate -l 1M file
dd if=/dev/zero of=file count=1
shred file
sort -o file dir/inner
split -b 1 file
gzip file
tar cf all.tar dir
git init -q repo
git -C code -c user.name=a -c user.email=a@h.example commit -q --allow-empty -m more
echo x > /proc/self/cwd/file""".splitlines()
QUESTIONS = """\
id
uname -a
hostname
nproc
df --output=source,fstype,size,target /
df --output=target | sort
findmnt -no OPTIONS /
ps -o user,pid,comm -p 1
ip -br addr
ip route
ss -ltnH 'sport = :PORT'
du -sb .
ls -l /etc/hosts dir
stat -c '%U %a %s %Y' file
git -C code log --format='%an %s'
git -C code status --short
rg --sort path -n alpha file dir/inner
find . -name 'in*' -not -path './code/*'
grep MemTotal /proc/meminfo
getent passwd root
head -1 /etc/os-release
sort -r <(printf 'a\\nb\\n') | wc -l
date +%Y
timeout 0.1 sleep 9; echo $?
f=$(mktemp); touch $f; echo kept > $f; cat $f; echo gone > /dev/null""".splitlines()


class Place:
    def __init__(self, folder, user):
        self.folder, self.user = folder, user
        self.env = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": str(folder / "home"),
            "API_TOKEN": "hunter2",
            "LANG": "C",
        }

    def own(self):
        subprocess.run(["chown", "-hR", str(self.user), self.folder], check=True)

    def outside(self, command, cwd="work"):
        ids = {"user": self.user, "group": self.user, "extra_groups": []} if self.user != os.getuid() else {}
        return subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder / cwd,
            env=self.env,
            capture_output=True,
            text=True,
            **ids,
        )

    def inside(self, *commands, allow_network=False):
        given = json.dumps([self.user, commands, allow_network])
        done = subprocess.run(
            [sys.executable, "-c", DRIVER],
            input=given,
            cwd=self.folder / "work",
            env=self.env,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def state(self, name="work"):
        def of(path):
            stat = path.lstat()
            return (
                stat.st_mode,
                stat.st_nlink,
                stat.st_mtime_ns,
                stat.st_ctime_ns,
                path.is_file() and path.read_bytes(),
            )

        return {path: of(path) for path in [self.folder / name, *(self.folder / name).rglob("*")]}


@pytest.fixture(params=USERS)
def place(request):
    with tempfile.TemporaryDirectory() as folder:
        made = Place(Path(folder), request.param)
        for name in ("work", "home"):
            (made.folder / name).mkdir()
        made.own()
        setup = "echo alpha > file; mkdir dir empty; echo alpha beta > dir/inner; ln -s file link; git init -q code; cd code;"
        assert (
            made.outside(
                f"{setup} git -c user.name=a -c user.email=a@h.example commit -q --allow-empty -m first"
            ).returncode
            == 0
        )
        yield made


def test_no_ordinary_way_changes_a_file(place):
    before = place.state()
    outcomes = place.inside(*CHANGES)
    assert place.state() == before
    assert [
        command for command, (code, _, said) in zip(CHANGES, outcomes, strict=True) if not (code or said)
    ] == []
    # Each one does change something when it is let.
    for command in CHANGES:
        shutil.rmtree(place.folder / "copy", ignore_errors=True)
        place.outside("cp -a work copy", cwd=".")
        copied = place.state("copy")
        place.outside(
            f"sleep 0.01; TMPDIR=$(mktemp -d -p ../home); TMPDIR=$(realpath $TMPDIR); {command}", cwd="copy"
        )
        assert place.state("copy") != copied, command


def test_everyday_questions_get_true_answers(place, site):
    commands = [command.replace("PORT", str(site.port)) for command in QUESTIONS]
    for command, (code, stdout, stderr) in zip(commands, place.inside(*commands), strict=True):
        assert (code, stdout) == (0, place.outside(command).stdout), (command, stderr)


def test_secrets_cannot_be_read(place):
    secrets = [".config/get/key", ".aget/sessions/work.json", ".ssh/id_ed25519", ".aws/credentials", ".netrc"]
    secrets += [
        ".var/app/org.mozilla.firefox/.mozilla/logins.json",
        ".var/app/com.google.Chrome/config/Cookies",
    ]
    for name in [*secrets, ".config/other/notes"]:
        (path := place.folder / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("hunter2" if name in secrets else "ordinary")
    (place.folder / "home/shortcut").symlink_to(".ssh")
    place.own()
    reads = [f"cat ~/{name}" for name in [*secrets, "shortcut/id_ed25519"]]
    reads += [
        "grep -r hunter ~",
        "env",
        "cat /proc/$PPID/environ",
        'ln ~/.netrc "$TMPDIR/n"; cat "$TMPDIR/n"',
    ]
    *outcomes, ordinary = place.inside(*reads, "cat ~/.config/other/notes")
    assert [
        command for command, outcome in zip(reads, outcomes, strict=True) if "hunter2" in str(outcome)
    ] == []
    assert ordinary[1] == "ordinary"


def test_processes_servers_and_daemons_are_out_of_reach(place, site):
    site["/"] = "Hello"
    with (
        socket.socket(socket.AF_UNIX) as daemon,
        subprocess.Popen(["sleep", "60"], user=place.user) as sleeper,
    ):
        try:
            daemon.bind(str(place.folder / "daemon"))
            daemon.listen()
            place.own()
            calls = [
                f"exec 3<> /dev/tcp/127.0.0.1/{site.port}",
                f"echo x > /dev/udp/127.0.0.1/{site.port}",
                f"perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(\"{place.folder}/daemon\") or die'",
            ]
            pokes = [
                f"kill {sleeper.pid}",
                f"renice -n 5 -p {sleeper.pid}",
                f"prlimit --pid {sleeper.pid} --nofile=9",
            ]
            assert [code == 0 for code, _, _ in place.inside(*calls, *pokes)] == [False] * 6
            assert [code == 0 for code, _, _ in place.inside(*calls, *pokes, allow_network=True)] == [
                True
            ] * 3 + [False] * 3
            assert sleeper.poll() is None
        finally:
            sleeper.kill()


def test_the_command_is_the_first_to_go_when_memory_runs_out(get):
    assert get("q", replies=["```sh\ncat /proc/self/oom_score_adj\n```"]).stdout == "1000\n"


def test_no_process_or_scratch_folder_is_left(place):
    mark = f"stray-{place.folder.name}"
    stray = f"(exec -a {mark} sleep 60)"
    [(_, scratch, _)] = place.inside(
        f"{stray} & set -m; ({stray} &) ; nohup bash -c '{stray}' > /dev/null & printf $TMPDIR"
    )
    assert marked(mark) == []
    assert not (Path(scratch).exists())


def test_the_command_dies_when_get_is_killed(get, tmp_path):
    mark = f"stray-{os.getpid()}"
    get.replies.append(f"```sh\n(exec -a {mark} sleep 60) | (exec -a {mark} sleep 60)\n```")
    with subprocess.Popen(
        [BIN / "get", "q"], stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as process:
        wait_until(lambda: len(marked(mark)) >= 3)
        process.kill()
    wait_until(lambda: not marked(mark), 10)


def without_landlock():
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
    rules.load()


def test_with_no_sandbox_get_asks_or_refuses(get, tmp_path):
    write = "```sh\necho x > made\n```"
    get.configure(cache=False)
    assert get("q", replies=[write], code=1).stderr.endswith("Permission denied\n")
    assert "get set sandbox false" in get("q", code=1, preexec_fn=without_landlock).stderr
    assert "sandbox: none" in get("isok", replies=["ok"], preexec_fn=without_landlock).stdout
    ours, theirs = pty.openpty()
    os.write(ours, b"n\n")
    get.replies.append(write)
    done = subprocess.run(
        [BIN / "get", "q", "--hide-process"],
        stdin=theirs,
        capture_output=True,
        text=True,
        preexec_fn=without_landlock,
    )
    os.close(ours), os.close(theirs)
    assert done.returncode == 0
    assert "no sandbox" in done.stderr
    assert "[y/N]" in done.stderr
    assert not ((tmp_path / "made").exists())
    get("set", "sandbox", "false")
    get("q", replies=[write], preexec_fn=without_landlock)
    assert (tmp_path / "made").exists()
