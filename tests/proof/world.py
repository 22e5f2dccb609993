"""A spool of its own, the processes around it, and an audit of the promises that errand makes.

The audit reads records as errand-spool(5) describes them, with none of errand's code, and compares
them with what the jobs and the notify command say happened.
"""

import ctypes
import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("BUILD_DIR") or HERE.parents[1])
JOB = str(HERE / "job")
RECEIVER = 'exec "$PROOF/receiver"'
PATIENCE = 30.0
PR_SET_CHILD_SUBREAPER = 36

SETTINGS = """\
[delivery] backoff = 20ms
[delivery] max_backoff = 100ms
[watchdog] backoff = 10ms
[watchdog] max_backoff = 50ms
"""

# A notice's events do not change the job's state.
TRANSITIONS = {
    ("blank", "job"): "described",
    ("described", "queued"): "queued",
    ("queued", "message"): "queued",
    ("queued", "started"): "running",
    ("queued", "settled"): "settled",
    ("running", "message"): "running",
    ("running", "heard"): "running",
    ("running", "stop"): "running",
    ("running", "requeued"): "queued",
    ("running", "settled"): "settled",
    ("settled", "erased"): "settled",
    ("settled", "queued"): "queued",
}


class Broken(Exception):
    """A promise was not kept."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Broken(complaint)


def until(condition: Callable[[], object], what: str, patience: float = PATIENCE) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        require(time.monotonic() < deadline, f"gave up waiting until {what}")
        time.sleep(0.02)


def read(path: Path) -> str:
    """Nothing, for a file that is not there or a process that has gone."""
    try:
        return path.read_text(errors="replace")
    except (FileNotFoundError, ProcessLookupError):
        return ""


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


@dataclass
class Turn:
    name: str
    attempts: list[dict[str, str]] = field(default_factory=list)  # the ending of each
    ending: dict[str, str] = field(default_factory=dict)
    delivered: bool = False


@dataclass
class Record:
    state: str = "blank"
    turns: list[Turn] = field(default_factory=list)


def fold(job: int, text: str) -> Record:
    record = Record()
    for line in text.split("\n")[:-1]:
        _, event, *rest = line.split("\t")
        fields = dict(item.partition("=")[::2] for item in rest)
        if event in ("push", "missed", "dead", "delivered"):
            turn = record.turns[int(fields["turn"]) - 1]
            require(turn.ending and not turn.delivered, f"{turn.name}: {event} out of order")
            turn.delivered = event == "delivered"
        elif event != "env":
            before = record.state
            require((before, event) in TRANSITIONS, f"job {job}: {event} while {before}")
            record.state = TRANSITIONS[before, event]
            if event == "queued":
                record.turns.append(Turn(f"{job}.{len(record.turns) + 1}"))
            if before == "running" and record.state != "running":
                record.turns[-1].attempts.append(fields)
            if event == "settled":
                record.turns[-1].ending = fields
    return record


class World:
    """One at a time in a process, which adopts all that errand starts: so it knows when nothing
    is left, and its descendants are the only processes that it ever signals."""

    def __init__(self, settings: str = "") -> None:
        require(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0, "prctl failed")
        self.top = Path(tempfile.mkdtemp(prefix="errand-proof.")).resolve()
        self.spool = self.top / "spool"
        for name in ("heard", "trees", "shim"):
            (self.top / name).mkdir()
        (self.top / "config").write_text(SETTINGS + settings)
        self.gate = (self.top / "gate").open("w")
        self.close_gate()
        log = f"log_path={self.top}/sanitizer"
        self.environment = {
            "PATH": f"{BUILD}:/usr/bin:/bin",
            "HOME": str(self.top),
            "WORLD": str(self.top),
            "PROOF": str(HERE),
            "ERRAND_SPOOL": str(self.spool),
            "ERRAND_CONFIG": str(self.top / "config"),
            "ERRAND_OWNER": "",
            "ASAN_OPTIONS": f"{log}:verify_asan_link_order=0",
            "UBSAN_OPTIONS": log,
        }
        self.printed: list[int] = []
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

    def start(self, *arguments: str, **variables: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            ["errand", *arguments],
            cwd=self.top,
            env=self.environment | variables,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def finish(
        self, command: "subprocess.Popen[str]", stdin: str = ""
    ) -> "subprocess.CompletedProcess[str]":
        try:
            out, err = command.communicate(stdin, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise Broken(f"it hangs: {command.args!r}") from None
        if "--json" in str(command.args):
            with (self.top / "heard" / "commands").open("a") as heard:
                heard.write(f"\n{out}")
        return subprocess.CompletedProcess(command.args, command.returncode, out, err)

    def errand(
        self, *arguments: str, stdin: str = "", **variables: str
    ) -> "subprocess.CompletedProcess[str]":
        return self.finish(self.start(*arguments, **variables), stdin)

    def submit(self, *arguments: str, stdin: str = "", **variables: str) -> list[int]:
        out = self.errand("run", *arguments, stdin=stdin, **variables).stdout
        ids = [int(line) for line in out.split("\n")[:-1]]
        self.printed += ids
        return ids

    def note_cancelled(self, output: str) -> None:
        for answer in map(json.loads, output.split("\n")[:-1]):
            if answer["outcome"] == "cancelled":
                self.cancelled.add(int(answer["id"]))

    def close_gate(self) -> None:
        fcntl.flock(self.gate, fcntl.LOCK_EX)

    def open_gate(self) -> None:
        fcntl.flock(self.gate, fcntl.LOCK_UN)

    def record(self, job: int) -> Record:
        for shelf in ("live", "unread", "done") * 2:
            if text := read(self.spool / shelf / str(job)):
                return fold(job, text)
        return Record()

    def records(self) -> dict[int, Record]:
        """Less those whose first write never ended."""
        shelves = [self.spool / shelf for shelf in ("live", "unread", "done")]
        ids = [int(path.name) for shelf in shelves for path in shelf.glob("*")]
        require(len(ids) == len(set(ids)), "two records have one id")
        hidden = int((read(self.spool / "next").split() or "00")[1])
        found = {job: self.record(job) for job in ids if not hidden or job < hidden}
        return {job: record for job, record in found.items() if record.turns}

    def ledger(self, verb: str) -> list[str]:
        lines = read(self.top / "ledger").splitlines()
        return [line.partition(" ")[2] for line in lines if line.startswith(f"{verb} ")]

    def notices(self) -> dict[str, list[dict[str, object]]]:
        found: dict[str, list[dict[str, object]]] = {}
        for path in (self.top / "heard").iterdir():
            for line in read(path).splitlines():
                with suppress(json.JSONDecodeError, KeyError):
                    notice = json.loads(line)
                    found.setdefault(notice["notice"], []).append(notice)
        return found

    def await_quiet(self, patience: float = PATIENCE) -> None:
        """Promises 5 and 7, and with the audit 6: it comes to rest with no further command."""
        try:
            until(all_reaped, "no process is left", patience)
        except Broken:
            raise Broken(f"left: {[title(pid) for pid in descendants(os.getpid())]}") from None

    def audit(self) -> dict[int, Record]:
        """Every job is taken to have had a notify command, or a waiter."""
        for report in [*self.top.glob("sanitizer.*"), self.spool / "log"]:
            require(not re.search("Sanitizer|runtime error", read(report)), read(report))
        require(not self.ledger("wrong"), f"promise 5: {self.ledger('wrong')}")
        records = self.records()
        printed = Counter(self.printed + [int(job) for job in self.ledger("printed")])
        for job, times in printed.items():
            require(times == 1, f"promise 1: id {job} was printed {times} times")
            require(job in records or job in self.removable, f"promise 1: job {job} is gone")
        for job, record in records.items():
            require(record.state == "settled", f"promise 6: job {job} is left {record.state}")
        self.audit_attempts(records)
        self.audit_notices(records)
        self.audit_steers(records)
        return records

    def audit_attempts(self, records: dict[int, Record]) -> None:
        statuses = dict(line.split() for line in self.ledger("ended"))
        endings = {
            f"{turn.name}.{number}": ending
            for record in records.values()
            for turn in record.turns
            for number, ending in enumerate(turn.attempts, 1)
        }
        for name, times in Counter(self.ledger("began")).items():
            require(times == 1, f"promise 2: attempt {name} ran {times} times")
            gone = int(name.split(".")[0]) in self.removable
            require(name in endings or gone, f"promise 2: attempt {name} ran unrecorded")
        for name, ending in endings.items():
            reason, status = ending.get("reason"), statuses.get(name)
            if reason in (None, "exit"):
                true = ending.get("exit") == status and (status == "0") == (reason is None)
                require(status and true, f"promise 4: {name} exited {status}, not {ending}")
            else:
                require(reason in self.excuses, f"promise 4: {name} had no cause for {ending}")
        for job in self.cancelled:
            states = [turn.ending["state"] for turn in records[job].turns]
            require("cancelled" in states, f"promise 4: job {job} was not cancelled")

    def audit_notices(self, records: dict[int, Record]) -> None:
        notices = self.notices()
        outputs = {line.split()[0]: f"{line}\n" for line in self.ledger("read")}
        for turn in (turn for record in records.values() for turn in record.turns):
            reason = turn.ending.get("reason")
            require(turn.attempts or reason in self.excuses, f"promise 4: {turn.name} never ran")
            if "quiet" in turn.ending:
                require(turn.ending["state"] == "cancelled", f"promise 3: {turn.name} is hushed")
                continue
            require(turn.delivered, f"promise 3: {turn.name} is left undelivered")
            require(turn.name in notices, f"promise 3: nobody heard of {turn.name}")
            output = outputs.get(f"{turn.name}.{len(turn.attempts)}")
            for notice in notices[turn.name]:
                same = (notice["state"], notice["reason"]) == (turn.ending["state"], reason)
                require(same, f"promise 2: {turn.name} was told as {notice}")
                whole = reason not in (None, "exit") or notice["result"] == output
                require(whole, f"promise 4: the result of {turn.name} is {notice['result']!r}")

    def audit_steers(self, records: dict[int, Record]) -> None:
        """A message that was accepted is read, unless a turn was cut short."""
        words = {word for line in self.ledger("read") for word in line.split()}
        for job, word in self.steers:
            turns = records[job].turns
            excused = any(turn.ending["state"] != "completed" for turn in turns)
            require(word in words or excused, f"job {job} never read the message {word}")

    def audit_aftermath(self) -> None:
        """The spool still works, and goes on from a higher id."""
        highest = max([0, *self.printed, *self.records()])
        done = self.errand("run", "-w", "--json", "--", JOB, "0")
        require(done.returncode == 0, f"the next job failed: {done}")
        require(int(json.loads(done.stdout)["id"]) > highest, "promise 1: an id was used again")
        require(self.errand("shutdown").returncode == 0, "shutdown failed")
        self.await_quiet()
