"""A spool of its own, the processes around it, and what was asked of it."""

import ctypes
import fcntl
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from checks import PATIENCE, Broken, read, require, until
from records import Record, fold

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("BUILD_DIR") or HERE.parents[1])
RELEASE = BUILD / "tests/bin/release/errand"  # made by ../build-release
JOB = str(HERE / "job")
RECEIVER = 'exec "$PROOF/receiver"'
RECORD_DIRECTORIES = ("live", "unread", "done")
PR_SET_CHILD_SUBREAPER = 36

# The options of `run` for ./agent, which takes the acts of ./job in the variable ACTS.
AGENT = ("-a", "agent", "--access", "full")
SETUP = ("--setup", 'echo "set-up $ERRAND_JOB" >>"$WORLD/ledger"')

SETTINGS = """\
[delivery] backoff = 20ms
[delivery] max_backoff = 100ms
[watchdog] backoff = 10ms
[watchdog] max_backoff = 50ms
"""


def check_by(*acts: str) -> tuple[str, str]:
    """The option that has ./job run as the check."""
    return "--check", " ".join(['exec "$PROOF/job" 0 check', *acts])


def descendants(pid: int) -> Iterator[int]:
    with suppress(FileNotFoundError, ProcessLookupError):
        for task in os.listdir(f"/proc/{pid}/task"):
            for child in read(Path(f"/proc/{pid}/task/{task}/children")).split():
                yield int(child)
                yield from descendants(int(child))


def title(pid: int) -> str:
    return read(Path(f"/proc/{pid}/cmdline")).replace("\0", " ").strip()


def all_reaped() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


class World:
    """One at a time in a process, which adopts all that errand starts: so it knows when nothing
    is left, and its descendants are the only processes that it ever signals."""

    def __init__(self, program: Path, settings: str = "") -> None:
        require(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0, "prctl failed")
        self.top = Path(tempfile.mkdtemp(prefix="errand-proof.")).resolve()
        self.spool = self.top / "spool"
        self.checkout = self.top / "checkout"
        for name in ("bin", "checkout", "heard", "trees", "shim", ".config/errand/drivers"):
            (self.top / name).mkdir(parents=True)
        for name in ("agent", "asker"):
            shutil.copy(HERE / f"{name}.yaml", self.top / ".config/errand/drivers")
            (self.top / "bin" / name).symlink_to(HERE / name)
        (self.top / "config").write_text(SETTINGS + settings)
        (self.top / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")
        self.program = program
        self.install(program)
        self.gate = (self.top / "gate").open("w")
        self.close_gate()
        log = f"log_path={self.top}/sanitizer"
        self.environment = {
            "PATH": f"{self.top}/bin:/usr/bin:/bin",
            "HOME": str(self.top),
            "WORLD": str(self.top),
            "PROOF": str(HERE),
            "ERRAND_SPOOL": str(self.spool),
            "ERRAND_CONFIG": str(self.top / "config"),
            "ERRAND_OWNER": "",
            "GIT_CONFIG_NOSYSTEM": "1",
            "ASAN_OPTIONS": f"{log}:verify_asan_link_order=0",
            "UBSAN_OPTIONS": log,
        }
        self.printed: list[int] = []
        self.asked: dict[int, tuple[str, ...]] = {}  # the arguments of each job's `run`
        self.removable: set[int] = set()
        self.steers: list[tuple[int, str]] = []
        self.cancelled: set[int] = set()

        # How an attempt may end, besides the way that its job says it did.
        self.excuses: set[str] = set()

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *_: object) -> None:
        # Stopped first, since errand's processes restart each other.
        while not all_reaped():
            for number in (signal.SIGSTOP, signal.SIGKILL):
                for pid in list(descendants(os.getpid())):
                    with suppress(ProcessLookupError):
                        os.kill(pid, number)
        self.gate.close()
        if os.environ.get("KEEP"):
            print(f"kept {self.top}")
        else:
            shutil.rmtree(self.top)

    def install(self, program: Path) -> None:
        """Replaces the program as a package manager does, under those that are running it."""
        shutil.copy(program, self.top / "bin/new")
        (self.top / "bin/new").rename(self.top / "bin/errand")

    def start(self, *arguments: str, **variables: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            ["errand", *arguments],
            cwd=self.checkout,
            env=self.environment | variables,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def hear(self, output: str) -> None:
        with (self.top / "heard" / "commands").open("a") as heard:
            heard.write(f"\n{output}")

    def finish(
        self, command: "subprocess.Popen[str]", stdin: str = ""
    ) -> "subprocess.CompletedProcess[str]":
        try:
            out, err = command.communicate(stdin, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise Broken(f"it hangs: {command.args!r}") from None
        if "--json" in str(command.args):
            self.hear(out)
        return subprocess.CompletedProcess(command.args, command.returncode, out, err)

    def errand(
        self, *arguments: str, stdin: str = "", **variables: str
    ) -> "subprocess.CompletedProcess[str]":
        return self.finish(self.start(*arguments, **variables), stdin)

    def submit(self, *arguments: str, stdin: str = "", **variables: str) -> list[int]:
        out = self.errand("run", *arguments, stdin=stdin, **variables).stdout
        ids = [int(line) for line in out.split("\n")[:-1]]
        self.printed += ids
        self.asked |= dict.fromkeys(ids, arguments)
        return ids

    def git(self, *arguments: str) -> str:
        environment = {name: self.environment[name] for name in ("PATH", "HOME")}
        done = subprocess.run(
            ["git", *arguments], cwd=self.checkout, env=environment, text=True, capture_output=True
        )
        require(done.returncode == 0, f"{done}")
        return done.stdout

    def note_cancelled(self, output: str) -> None:
        for answer in map(json.loads, output.split("\n")[:-1]):
            if answer["outcome"] == "cancelled":
                self.cancelled.add(int(answer["id"]))

    def close_gate(self) -> None:
        fcntl.flock(self.gate, fcntl.LOCK_EX)

    def open_gate(self) -> None:
        fcntl.flock(self.gate, fcntl.LOCK_UN)

    def record(self, job: int) -> Record:
        # Twice round, since the record may move meanwhile.
        for directory in RECORD_DIRECTORIES * 2:
            if text := read(self.spool / directory / str(job)):
                return fold(job, text)
        return Record()

    def records(self) -> dict[int, Record]:
        """Less those whose first write never ended."""
        directories = [self.spool / name for name in RECORD_DIRECTORIES]
        ids = [int(path.name) for directory in directories for path in directory.glob("*")]
        require(len(ids) == len(set(ids)), "promise 1: two records have one id")
        hidden = int((read(self.spool / "next").split() or "00")[1])
        found = {job: self.record(job) for job in sorted(ids) if not hidden or job < hidden}
        return {job: record for job, record in found.items() if record.turns}

    def ledger(self, verb: str) -> list[str]:
        lines = read(self.top / "ledger").splitlines()
        return [line.partition(" ")[2] for line in lines if line.startswith(f"{verb} ")]

    def notices(self) -> dict[str, list[dict[str, Any]]]:
        found: dict[str, list[dict[str, Any]]] = {}
        for path in (self.top / "heard").iterdir():
            for line in read(path).splitlines():
                with suppress(json.JSONDecodeError, KeyError):
                    notice = json.loads(line)
                    found.setdefault(notice["notice"], []).append(notice)
        return found

    def await_settled(self, job: int) -> None:
        until(lambda: self.record(job).state == "settled", f"job {job} has settled")

    def await_quiet(self, patience: float = PATIENCE) -> None:
        """Promises 5 and 7, and with the audit 6: it comes to rest with no further command."""
        try:
            until(all_reaped, "no process is left", patience)
        except Broken:
            left = [title(pid) for pid in descendants(os.getpid())]
            raise Broken(f"promise 7: these are left: {left}") from None
