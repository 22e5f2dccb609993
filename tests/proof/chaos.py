#!/usr/bin/env python3
"""Runs jobs of every kind, steers, cancels and applies them, and upgrades errand under them, while
errand's own processes are killed and stopped at random. Then audits the promises.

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
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from audit import audit, audit_aftermath
from checkout import edit_checkout, make_checkout, require_no_worktree, require_own_edits
from checks import Broken, read, require, until
from user import RUN, User, acknowledging
from world import BUILD, JOB, RELEASE, World, descendants, title

SLOTS = 4
VICTIMS = ("command", "runner", "runner", "sentinel", "keeper", "keeper", "spare", "courier")


def role(pid: int) -> str | None:
    with suppress(OSError):
        if Path(os.readlink(f"/proc/{pid}/exe")).name in ("errand", "errand (deleted)"):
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


def runners_descriptors(world: World) -> list[str]:
    pid = json.loads(world.errand("status", "--json").stdout)["runner_pid"]
    return [os.path.realpath(link) for link in Path(f"/proc/{pid}/fd").iterdir()]


def fill_the_slots(world: World) -> None:
    world.close_gate()
    jobs = [job for _ in range(SLOTS) for job in world.submit(*RUN, "--", JOB, "0", "hold")]
    until(
        lambda: all(world.record(job).state == "running" for job in jobs),
        "every slot is used",
    )


def wakeups() -> list[str]:
    pids = [pid for pid in descendants(os.getpid()) if role(pid)]
    lines = [line for pid in pids for line in read(Path(f"/proc/{pid}/status")).splitlines()]
    return [line for line in lines if "ctxt_switches" in line]


def all_sleep() -> bool:
    before = wakeups()
    time.sleep(1.5)
    return wakeups() == before


def apply_the_rest(world: World, user: User) -> None:
    """All the work of every worktree is then committed, and the person's own edits are not."""
    jobs = list(map(str, user.worktrees))
    if not jobs:
        return
    done = world.errand("apply", "-A", "--commit", *jobs)
    require(done.returncode == 0, f"promise 6: the last apply failed: {done}")
    require_own_edits(world)
    written = {name for name in world.ledger("wrote") if name.split(".")[0] in jobs}
    lost = written - set(world.git("ls-tree", "--name-only", "HEAD").split())
    require(not lost, f"promise 6: apply did not bring {lost}")
    world.errand("gc", "-A", "--older-than", "0")
    require_no_worktree(world)


def play(world: World, jobs: int, seed: str, descriptors: int) -> str:
    """`descriptors` is how many a runner may have open with every slot used."""
    strikes: Counter[str] = Counter()
    user = User(world, random.Random(seed))
    make_checkout(world)
    edit_checkout(world)

    # A child that waits at its gate has its keeper's title, and dies of a signal meant for that.
    # So does a git that a keeper is starting.
    world.excuses |= {"lost", "signal", "git", "setup", "cancel", "interrupt", "owner"}
    world.excuses |= {"halt", "budget"}

    # The leak checker stops a process in order to look at it, and gives up if another does too.
    world.environment["ASAN_OPTIONS"] += ":detect_leaks=0"
    if RELEASE.exists():
        world.install(RELEASE)
    with ExitStack() as plugin:
        with storm(random.Random(f"storm {seed}"), strikes):
            user.work(jobs // 10, released_only=True)
            world.install(world.program)
            plugin.enter_context(acknowledging(world))
            user.work(jobs * 9 // 10)

        # The last runner lives long enough to show what it leaks.
        user.work(jobs)
        until(user.is_done, "all have settled")
    fill_the_slots(world)
    until(all_sleep, "promise 7 holds: no process of errand's wakes while the jobs are idle")
    held = runners_descriptors(world)
    require(len(held) <= descriptors, f"the runner has over {descriptors} descriptors: {held}")
    world.open_gate()
    world.await_quiet()
    records = audit(world)
    audit_aftermath(world)
    apply_the_rest(world, user)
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
    settings = f"[limits] global = {SLOTS}\n"
    with World(BUILD / "errand", settings) as world:
        fill_the_slots(world)
        until(all_sleep, "a fresh runner sleeps")

        # One more is the journal, which a runner opens for writing when it first settles a job.
        descriptors = len(runners_descriptors(world)) + 1
    with World(BUILD / "errand", settings) as world:
        try:
            print(play(world, jobs, seed, descriptors))
        except Broken as broken:
            print(f"with SEED={seed}: {broken}")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
