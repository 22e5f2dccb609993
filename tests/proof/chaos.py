#!/usr/bin/env python3
"""Runs nested, steered and cancelled jobs, with a notify command that often fails, while errand's
own processes are killed and stopped at random. Then audits the promises.

$SEED fixes what is asked for; the order in which it happens is the kernel's. With KEEP=1 in the
environment, the spool is left for a post-mortem.
"""

import argparse
import json
import os
import random
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from world import BUILD, JOB, RECEIVER, Broken, World
from world import all_reaped, descendants, read, require, title, until

SLOTS = 4
BACKLOG = 24
VICTIMS = ("command", "runner", "runner", "sentinel", "keeper", "keeper", "spare", "courier")
OWNERS = ("", "one", "two")
RUN = ("--notify", f"{RECEIVER} flaky")

# What a job does, and how often.
WORK = {
    ("0",): 8,
    ("3",): 2,
    ("0", "nap"): 4,
    ("0", "stray"): 1,
    ("0", "flake"): 2,
    ("0", "child"): 1,
    ("0", "child", "child", "wait"): 1,
    ("0", "parent", "nap", "wait"): 1,
}


def role(pid: int) -> str | None:
    with suppress(OSError):
        if os.path.samefile(f"/proc/{pid}/exe", BUILD / "errand"):
            words = title(pid).split()
            return words[1] if words[:1] == ["errand:"] else "command"
    return None


def lie_in_wait(name: str) -> list[int]:
    """Most of them live for a few milliseconds."""
    for _ in range(20):
        if pids := [pid for pid in descendants(os.getpid()) if role(pid) == name]:
            return pids
        time.sleep(0.005)
    return []


def strike(chance: random.Random, strikes: Counter[str]) -> None:
    name = chance.choice(VICTIMS)
    if not (pids := lie_in_wait(name)):
        return
    pid = chance.choice(pids)
    with suppress(ProcessLookupError):
        victim = os.pidfd_open(pid)
        try:
            # Asked again with the descriptor open, in case the pid has become another's.
            if pid not in descendants(os.getpid()):
                return
            if chance.random() < 0.6:
                signal.pidfd_send_signal(victim, signal.SIGKILL)
                strikes[f"killed {name}"] += 1
            else:
                signal.pidfd_send_signal(victim, signal.SIGSTOP)
                time.sleep(chance.uniform(0, 0.25))
                signal.pidfd_send_signal(victim, signal.SIGCONT)
                strikes[f"stopped {name}"] += 1
        finally:
            os.close(victim)


@contextmanager
def storm(chance: random.Random, strikes: Counter[str]) -> Iterator[None]:
    over = threading.Event()

    def rage() -> None:
        while not over.wait(chance.uniform(0, 0.05)):
            strike(chance, strikes)

    thread = threading.Thread(target=rage)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def backlog(world: World) -> int:
    """A submitter that is killed can leave an empty record, until the next collection."""
    return sum(bool(read(path)) for path in world.spool.glob("live/*"))


class User:
    def __init__(self, world: World, chance: random.Random) -> None:
        self.world = world
        self.chance = chance
        self.owners: dict[int, str] = {}
        self.messages = 0

    def submit(self) -> None:
        owner = self.chance.choice(OWNERS)
        options = [*RUN, "-p", "prompt", "--retries", "1"]
        [work] = self.chance.choices(list(WORK), list(WORK.values()))
        batch = ["--each"] if self.chance.random() < 0.15 else []
        arguments = [*options, *batch, "--", JOB, *work]
        for job in self.world.submit(*arguments, stdin="nap\n" * 4, ERRAND_OWNER=owner):
            self.owners[job] = owner

    def meddle(self) -> None:
        job = self.chance.choice(list(self.owners)[-8:])
        verb = self.chance.choice(("steer", "steer", "cancel", "interrupt", "wait"))
        self.messages += 1
        word = f"message{self.messages}"
        rest = {"steer": [word], "cancel": ["--json"], "wait": ["--json", "--timeout", "100ms"]}
        done = self.world.errand(verb, str(job), *rest.get(verb, []), ERRAND_OWNER=self.owners[job])
        if verb == "steer" and done.returncode == 0:
            self.world.steers.append((job, word))
        if verb == "cancel":
            self.world.note_cancelled(done.stdout)

    def has_room(self) -> bool:
        """Only a command can mend a spool whose processes have all been killed."""
        if backlog(self.world) < BACKLOG:
            return True
        self.world.errand("status")
        return False

    def work(self, until_jobs: int) -> None:
        while len(self.owners) + len(self.world.ledger("printed")) < until_jobs:
            all_reaped()  # or the storm would have ever more zombies to look through
            until(self.has_room, "the queue moves")
            self.submit()
            if self.owners and self.chance.random() < 0.3:
                self.meddle()


def runners_descriptors(world: World) -> int:
    pid = json.loads(world.errand("status", "--json").stdout)["runner_pid"]
    return len(os.listdir(f"/proc/{pid}/fd"))


def fill_the_slots(world: World) -> None:
    world.close_gate()
    jobs = [job for _ in range(SLOTS) for job in world.submit(*RUN, "--", JOB, "0", "hold")]
    until(
        lambda: all(world.record(job).state == "running" for job in jobs),
        "every slot is used",
    )


def play(world: World, jobs: int, seed: str) -> str:
    strikes: Counter[str] = Counter()
    user = User(world, random.Random(seed))

    # A child that waits at its gate has its keeper's title, and dies of a signal meant for that.
    world.excuses |= {"lost", "signal", "cancel", "interrupt", "owner"}

    # The leak checker stops a process in order to look at it, and gives up if another does too.
    world.environment["ASAN_OPTIONS"] += ":detect_leaks=0"
    fill_the_slots(world)
    descriptors = runners_descriptors(world)
    world.open_gate()

    with storm(random.Random(f"storm {seed}"), strikes):
        user.work(jobs * 9 // 10)

    # The last runner lives long enough to show what it leaks.
    user.work(jobs)
    until(lambda: backlog(world) == 0, "all have settled")
    fill_the_slots(world)
    until(lambda: runners_descriptors(world) <= descriptors, "the runner's descriptors are closed")
    world.open_gate()
    world.await_quiet()
    records = world.audit()
    world.audit_aftermath()
    require(strikes, "nothing was struck")

    turns = [turn for record in records.values() for turn in record.turns]
    endings = Counter(turn.ending.get("reason", "completed") for turn in turns)
    require(endings["completed"] > len(turns) / 4, f"too few turns completed: {endings}")
    figures = ", ".join(f"{n} {what}" for what, n in sorted((endings + strikes).items()))
    return f"{len(records)} jobs, {len(turns)} turns: {figures}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", type=int)
    jobs, seed = parser.parse_args().jobs, os.environ.get("SEED", "1")
    with World(f"[limits] global = {SLOTS}\n") as world:
        try:
            print(play(world, jobs, seed))
        except Broken as broken:
            print(f"with SEED={seed}: {broken}")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
