"""Compares a spool's records with what was asked, and with what the jobs and the notify command say
happened. A complaint names the promise that was broken:

1. An id that was printed is a job that exists, and no id is used again.
2. A turn settles once.
3. Every settled turn reaches its owner.
4. The outcome is true.
5. Nothing outlives its turn.
6. Killing any one process loses nothing, and mends itself with no further command.
7. Idle means no wake-ups, and with nothing to do no process remains.
8. errand never lifts a person's own rule.
9. Nothing asked for is dropped in silence.
"""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from checks import read, require
from records import Attempt, Record, Turn
from world import JOB, World

LIMITED = "75"  # the status with which ./agent meets a usage limit

Records = dict[int, Record]


def turns_of(records: Records) -> list[Turn]:
    return [turn for record in records.values() for turn in record.turns]


def audit_ids(world: World, records: Records) -> None:
    printed = Counter(world.printed + [int(job) for job in world.ledger("printed")])
    for job, times in printed.items():
        require(times == 1, f"promise 1: id {job} was printed {times} times")
        require(job in records or job in world.removable, f"promise 1: job {job} is gone")
    for job, record in records.items():
        require(record.state == "settled", f"promise 6: job {job} is left {record.state}")


def true_reason(attempt: Attempt, status: str | None) -> str | None:
    if status == "0":
        return None
    return "check" if attempt.kind == "check" else "agent" if status == LIMITED else "exit"


def audit_attempts(world: World, records: Records) -> None:
    statuses = dict(line.split() for line in world.ledger("ended"))
    attempts = {attempt.name: attempt for turn in turns_of(records) for attempt in turn.attempts}
    for name, times in Counter(world.ledger("began")).items():
        require(times == 1, f"promise 2: attempt {name} ran {times} times")
        gone = int(name.split(".")[0]) in world.removable
        require(name in attempts or gone, f"promise 2: attempt {name} ran unrecorded")
    for name, attempt in attempts.items():
        ending, status = attempt.ending, statuses.get(name)
        reason = ending.get("reason")
        killed = "signal" in ending and "signal" in world.excuses and reason
        if reason in world.excuses or killed or (attempt.kind == "setup" and not reason):
            continue
        true = status and (ending.get("exit"), reason) == (status, true_reason(attempt, status))
        require(true, f"promise 4: {name} exited {status}, not {ending}")
    for job in world.cancelled:
        states = [turn.ending["state"] for turn in records[job].turns]
        require("cancelled" in states, f"promise 4: job {job} was not cancelled")


def audit_notices(world: World, records: Records) -> None:
    notices = world.notices()
    outputs = {line.split()[0]: f"{line}\n" for line in world.ledger("read")}
    outputs |= {name: name for name in world.ledger("answered")}
    for job, record in records.items():
        for turn in record.turns if "ask" in record.spec else []:
            outputs |= {attempt.name: "refused" for attempt in turn.attempts}
    for turn in turns_of(records):
        reason = turn.ending.get("reason")
        require(turn.attempts or reason in world.excuses, f"promise 4: {turn.name} never ran")
        if "quiet" in turn.ending:
            require(turn.ending["state"] == "cancelled", f"promise 3: {turn.name} is hushed")
            continue
        require(turn.delivered, f"promise 3: {turn.name} is left undelivered")
        require(turn.name in notices, f"promise 3: nobody heard of {turn.name}")
        work = [attempt.name for attempt in turn.attempts if attempt.kind == "work"]
        for notice in notices[turn.name]:
            same = (notice["state"], notice["reason"]) == (turn.ending["state"], reason)
            require(same, f"promise 2: {turn.name} was told as {notice}")
            whole = reason not in (None, "exit") or notice["result"] == outputs.get(work[-1])
            require(whole, f"promise 4: the result of {turn.name} is {notice['result']!r}")


def audit_steers(world: World, records: Records) -> None:
    """A message that was accepted is read, unless a turn was cut short."""
    words = {word for line in world.ledger("read") for word in line.split()}
    for job, word in world.steers:
        excused = any(turn.ending["state"] != "completed" for turn in records[job].turns)
        require(word in words or excused, f"promise 9: job {job} never read the message {word}")


def audit_options(world: World, records: Records) -> None:
    checked, set_up = set(world.ledger("checked")), set(world.ledger("set-up"))
    accesses = dict(line.split() for line in world.ledger("access"))
    for job, asked in world.asked.items():
        for turn in records[job].turns if job in records else []:
            if "--check" in asked and turn.ending["state"] == "completed":
                last = turn.attempts[-1]
                passed = last.name in checked and last.ending.get("check") == "passed"
                require(passed, f"promise 9: {turn.name} completed without passing its check")
            if "--setup" in asked and any(attempt.kind == "work" for attempt in turn.attempts):
                require(str(job) in set_up, f"promise 9: {turn.name} ran without its setup")
            if "--wait-for-reset" in asked:
                require("fault" not in turn.ending, f"promise 9: {turn.name} did not wait")
            for access in filter(None, (accesses.get(attempt.name) for attempt in turn.attempts)):
                require(access in asked, f"promise 8: {turn.name} was given access {access}")


def audit_questions(world: World, records: Records) -> None:
    """The askers are those of questions.py. One that runs a denied command says so itself."""
    ran, notices = Counter(world.ledger("allowed")), world.notices()
    for job, record in records.items():
        allowed = record.questions.count("allowed")
        require(ran[str(job)] <= allowed, f"promise 8: job {job} ran a command unanswered")
        for number, answer in enumerate(record.questions, 1):
            told = f"{job}.q{number}" in notices
            require(told or answer in ("", "withdrawn"), f"promise 3: nobody heard of {job}.q{number}")
        ending = record.turns[0].ending

        # A question that cannot be stored is denied, and the notice names the tool.
        unstored = "output" in world.excuses and len(record.questions) < 2 and "denied" in ending
        if "--ask" in world.asked.get(job, ()) and ending["state"] == "completed" and not unstored:
            whole = record.questions[-2:] == ["allowed", "denied"] and ran[str(job)]
            require(whole, f"promise 9: job {job} completed with the answers {record.questions}")


def audit_resets(records: Records) -> None:
    for turn in turns_of(records):
        for limited, after in zip(turn.attempts, turn.attempts[1:]):
            ending = limited.ending
            early = "fault" in ending and after.started_at < int(ending["wake_at"])
            require(not early, f"promise 9: {after.name} began before the limit's reset")


def charged(attempt: Attempt) -> int:
    """A keeper that dies may not have added its job's last request to the group's totals."""
    return 0 if attempt.ending.get("reason") == "lost" else int(attempt.ending.get("tokens", 0))


def may_have_missed_a_charge(world: World) -> bool:
    """A keeper logs that it could not write the totals, unless the disk is too full for that."""
    disk_was_full = (world.top / "shim/refusals").exists()
    return "/totals." in read(world.top / "shim/struck" if disk_was_full else world.spool / "log")


def audit_group(world: World, name: str, members: list[Record]) -> None:
    """The members ran one at a time, in their first turns."""
    turns = [member.turns[0] for member in members]
    every = [turn for member in members for turn in member.turns]
    failures = [turn for turn in every if turn.ending["state"] in ("failed", "interrupted")]
    budget = int(members[0].spec.get("group_tokens", 0))
    for turn in turns:
        if turn.ending.get("reason") == "halt":
            require(failures, f"promise 4: {turn.name} was halted, and nothing in @{name} failed")
        if not turn.attempts:
            continue
        start = turn.attempts[0].started_at
        if "halt" in members[0].spec:
            late = any(failure.ended_at < start for failure in failures)
            require(not late, f"promise 9: {turn.name} began after @{name} had halted")
        earlier = [other for other in every if other.ended_at < start]
        spent = sum(charged(attempt) for other in earlier for attempt in other.attempts)
        within = not budget or spent < budget or may_have_missed_a_charge(world)
        require(within, f"promise 9: {turn.name} began past the budget, and nothing said why")


def audit_groups(world: World, records: Records) -> None:
    groups: dict[str, list[Record]] = defaultdict(list)
    for job, record in records.items():
        if "-j" in world.asked.get(job, ()):
            require("group" in record.spec, f"promise 9: job {job} is in no group")
            groups[record.spec["group"]].append(record)
    for name, members in groups.items():
        audit_group(world, name, members)


def audit_work(world: World, records: Records) -> None:
    """A file that a job wrote is in the commit that its notice names. If git could not be run, the
    notice says so, and the file is still in the worktree."""
    written, notices = set(world.ledger("wrote")), world.notices()
    for job, record in records.items():
        files: set[str] = set()
        for turn in record.turns if "worktree" in record.spec else []:
            files |= {attempt.name for attempt in turn.attempts} & written
            for notice in notices.get(turn.name, []) if files else []:
                tree = notice["worktree"]
                if "git" in world.excuses and " unknown: " in (tree["diffstat"] or ""):
                    held = {path.name for path in Path(tree["path"]).glob("*")}
                else:
                    require(tree["commit"], f"promise 6: {turn.name} names no work: {tree}")
                    held = set(world.git("ls-tree", "--name-only", tree["commit"]).split())
                require(files <= held, f"promise 6: job {job} lost its files {files - held}")


def audit(world: World) -> Records:
    """Every job is taken to have had a notify command, or a waiter."""
    for report in [*world.top.glob("sanitizer.*"), world.spool / "log"]:
        require(not re.search("Sanitizer|runtime error", read(report)), read(report))
    require(not world.ledger("wrong"), "; ".join(world.ledger("wrong")))
    records = world.records()
    audit_ids(world, records)
    audit_attempts(world, records)
    audit_notices(world, records)
    audit_steers(world, records)
    audit_options(world, records)
    audit_questions(world, records)
    audit_resets(records)
    audit_groups(world, records)
    audit_work(world, records)
    return records


def audit_aftermath(world: World) -> None:
    """The spool still works, and goes on from a higher id."""
    highest = max([0, *world.printed, *world.records()])
    done = world.errand("run", "-w", "--json", "--", JOB, "0")
    require(done.returncode == 0, f"promise 6: the next job failed: {done}")
    require(int(json.loads(done.stdout)["id"]) > highest, "promise 1: an id was used again")
    require(world.errand("shutdown").returncode == 0, "shutdown failed")
    world.await_quiet()
