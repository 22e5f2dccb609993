#!/usr/bin/env python3
"""Makes each step of each scenario go wrong in turn, in each way, and audits the promises.

A first run with no fault lists the steps, and shows that each is synced before it is relied on.
With KEEP=1 in the environment, the spools are left for a post-mortem.
"""

import argparse
import os
import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain

from durability import check_trace
from world import BUILD, JOB, RECEIVER, Broken, World, read, require, until

RUN = ("--notify", RECEIVER)
ASIDE = {"SHIM_ASIDE": "1"}
BACKGROUND = ("runner", "sentinel", "keeper", "courier", "collector")

CALLS = {
    "kill": ".*",
    "tear": "write|print",
    "ENOSPC": "write|print|sync|syncfs|create|link|rename",
    "EIO": "write|print|sync|syncfs|create|link|rename|overwrite|truncate|remove|fork|exec",
}


def hold(world: World, *options: str) -> int:
    """A job that has started, or has met the fault on its way there."""
    [job] = world.submit(*RUN, *options, "--", JOB, "0", "hold", **ASIDE)
    until(
        lambda: world.ledger("read") or world.record(job).state == "settled",
        f"job {job} has started",
    )
    return job


def life(world: World) -> None:
    """From a spool that does not exist yet to a push."""
    world.submit(*RUN, "--name", "n", "--key", "k", "-p", "hello", "--", JOB, "3", "stray")


def retry(world: World) -> None:
    world.submit(*RUN, "--retries", "1", "--", JOB, "0", "flake", **ASIDE)


def wait(world: World) -> None:
    job = hold(world)
    waiter = world.start("wait", "--json", str(job))
    until(
        lambda: waiter.poll() is not None or any(world.spool.glob("bells/[0-9]*")),
        "the waiter sleeps",
    )
    world.open_gate()
    world.finish(waiter)


def cancel(world: World) -> None:
    """One job that runs, and one that is queued behind it."""
    world.excuses.add("cancel")
    jobs = [hold(world), *world.submit(*RUN, "--", JOB, "0", "hold", **ASIDE)]
    world.note_cancelled(world.errand("cancel", "--json", *map(str, jobs)).stdout)
    world.open_gate()


def steer(world: World) -> None:
    job = hold(world, "-p", "first")
    if world.errand("steer", str(job), "second").returncode == 0:
        world.steers.append((job, "second"))
    world.open_gate()


def resume(world: World) -> None:
    [job] = world.submit(*RUN, "-p", "first", "--", JOB, "0", **ASIDE)
    until(lambda: world.record(job).turns[0].delivered, "the first turn is told of")
    if world.errand("resume", str(job), "second").returncode == 0:
        world.steers.append((job, "second"))


def each(world: World) -> None:
    world.errand("status", **ASIDE)
    world.submit(*RUN, "--each", "-p", "hello", "--", JOB, stdin="0\n4\n0\n")
    world.await_quiet()
    require(len(world.records()) in (0, 3), "a batch was committed in part")


def gc(world: World) -> None:
    """It may take the job that was delivered, but not the one that was not."""
    [told] = world.submit(*RUN, "--name", "n", "--key", "k", "--", JOB, "0", **ASIDE)
    [untold] = world.submit("--", JOB, "0", **ASIDE)
    world.removable.add(told)
    until(lambda: world.record(told).turns[0].delivered, "the first job is told of")
    until(lambda: world.record(untold).state == "settled", "the second job settles")
    world.errand("gc", "--older-than", "0")
    world.errand("wait", "--json", str(untold), **ASIDE)


def renew(world: World) -> None:
    """The runner leaves a directory that a long queue has made large."""
    world.errand("status", **ASIDE)
    filling = [world.spool / "live" / f"{number:0200}" for number in range(400)]
    for path in filling:
        path.touch()
    for path in filling:
        path.unlink()
    world.submit(*RUN, "--", JOB, "0", **ASIDE)


@dataclass(frozen=True)
class Scenario:
    play: Callable[[World], None]
    roles: tuple[str, ...]  # those whose steps no other scenario has


SCENARIOS = {
    "life": Scenario(life, ("command", *BACKGROUND)),
    "retry": Scenario(retry, ("runner", "keeper")),
    "wait": Scenario(wait, ("command", "keeper")),
    "cancel": Scenario(cancel, ("command", "keeper")),
    "steer": Scenario(steer, ("command", "keeper")),
    "resume": Scenario(resume, ("command",)),
    "each": Scenario(each, ("command",)),
    "gc": Scenario(gc, ("command",)),
    "renew": Scenario(renew, ("runner",)),
}


@dataclass(frozen=True)
class Fault:
    scenario: str
    role: str
    call: str
    nth: int
    action: str

    def __str__(self) -> str:
        return f"{self.scenario}/{self.role}/{self.call}/{self.nth}/{self.action}"

    def excuses(self) -> set[str]:
        """Only a keeper's mishap, or a full disk, may change how a job ends."""
        if self.role != "keeper" and self.action != "ENOSPC":
            return set()
        if self.action in ("kill", "tear"):
            return {"signal" if self.call == "exec" else "lost"}
        return {"launch"} if self.call == "exec" else {"output"}


def shimmed_world(setting: str) -> World:
    world = World(f"[limits] global = 1\n{setting}\n")
    world.environment["PATH"] = f"{BUILD}/tests/bin/shimmed:/usr/bin:/bin"
    world.environment["LD_PRELOAD"] = str(BUILD / "tests/bin/shim.so")
    world.environment["SHIM_DIR"] = str(world.top / "shim")
    return world


def rehearse(setting: str, name: str) -> list[Fault]:
    with shimmed_world(setting) as world:
        SCENARIOS[name].play(world)
        world.await_quiet()
        require(world.audit(), f"{name} made no job")
        trace = [line.split(" ", 3) for line in read(world.top / "shim/trace").splitlines()]
        check_trace(trace, world.spool)
    return [
        Fault(name, role, call, nth, action)
        for (role, call), count in sorted(Counter((step[1], step[2]) for step in trace).items())
        if role in SCENARIOS[name].roles
        for nth in range(1, count + 1)
        for action, calls in CALLS.items()
        if re.fullmatch(calls, call)
    ]


def attempt(setting: str, fault: Fault) -> tuple[bool, str]:
    """Returns whether the fault struck, which a race can prevent, and what went wrong."""
    with shimmed_world(setting) as world:
        world.excuses |= fault.excuses()
        world.environment["SHIM_AT"] = f"{fault.role} {fault.call} *"
        world.environment["SHIM_NTH"] = str(fault.nth)
        world.environment["SHIM_DO"] = fault.action
        try:
            SCENARIOS[fault.scenario].play(world)
            world.await_quiet()
            world.audit()
            del world.environment["LD_PRELOAD"]
            world.audit_aftermath()
        except Broken as broken:
            struck = read(world.top / "shim/struck")
            return True, f"{fault} ({struck}): {broken}\n{read(world.spool / 'log')}"
        return (world.top / "shim/struck").exists(), ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glob", nargs="?", default="*", help="of SCENARIO/ROLE/CALL/NTH/ACTION")
    parser.add_argument("--sample", type=int, help="try only this many, chosen by $SEED")
    parser.add_argument("--setting", default="", help="a line for the settings file")
    options = parser.parse_args()
    names = [name for name in SCENARIOS if fnmatchcase(name, options.glob.split("/")[0])]

    # A trial spends most of its time waiting for an idle runner to leave.
    with ProcessPoolExecutor(min(6 * len(os.sched_getaffinity(0)), 24)) as pool:
        lists = pool.map(partial(rehearse, options.setting), names)
        faults = [fault for fault in chain(*lists) if fnmatchcase(str(fault), options.glob)]
        if options.sample:
            faults = random.Random(os.environ.get("SEED", "1")).sample(faults, options.sample)
        struck = broken = 0
        for hit, complaint in pool.map(partial(attempt, options.setting), faults):
            struck += hit
            broken += bool(complaint)
            print(complaint, end="", flush=True)
    print(f"{len(faults)} faults, of which {struck} struck and {broken} broke a promise")
    return broken > 0 or struck <= len(faults) * 0.8


if __name__ == "__main__":
    sys.exit(main())
