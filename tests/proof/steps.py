#!/usr/bin/env python3
"""Makes each step of each scenario go wrong in turn, in each way, and audits the promises.

A first run with no fault lists the steps, and shows that each is synced before it is relied on.
With KEEP=1 in the environment, the spools are left for a post-mortem. TEST_JOBS says how many
trials run at once.
"""

import argparse
import os
import random
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain

from audit import audit, audit_aftermath
from checks import Broken, read, require
from durability import check_trace
from scenarios import SCENARIOS, find_unplayable
from world import BUILD, World

CALLS = {
    "kill": ".*",
    "tear": "write|print",
    "ENOSPC": "write|print|sync|syncfs|create|link|rename",
    "EIO": "write|print|sync|syncfs|create|link|rename|overwrite|truncate|remove|fork|exec",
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
        return {"launch"} if self.call == "exec" else {"git"} if self.call == "fork" else {"output"}


def shimmed_world(setting: str) -> World:
    world = World(BUILD / "tests/bin/shimmed/errand", f"[limits] global = 1\n{setting}\n")
    world.environment["LD_PRELOAD"] = str(BUILD / "tests/bin/shim.so")
    world.environment["SHIM_DIR"] = str(world.top / "shim")
    return world


def rehearse(setting: str, name: str) -> list[Fault]:
    with shimmed_world(setting) as world:
        SCENARIOS[name].play(world)
        world.await_quiet()
        require(audit(world), f"{name} made no job")
        trace = [line.split(" ", 3) for line in read(world.top / "shim/trace").splitlines()]
        check_trace(trace, world.spool)
    return [
        Fault(name, role, call, nth, action)
        for (role, call), count in sorted(Counter((step[1], step[2]) for step in trace).items())
        if re.fullmatch(SCENARIOS[name].roles, role) and re.fullmatch(SCENARIOS[name].calls, call)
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
            audit(world)
            del world.environment["LD_PRELOAD"]
            if finish := SCENARIOS[fault.scenario].finish:
                finish(world)
            audit_aftermath(world)
        except Broken as broken:
            struck = read(world.top / "shim/struck")
            return True, f"{fault} ({struck}): {broken}\n{read(world.spool / 'log')}"
        return (world.top / "shim/struck").exists(), ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glob", nargs="?", default="*", help="of SCENARIO/ROLE/CALL/NTH/ACTION")
    parser.add_argument("--sample", type=int, help="try only this many, chosen by $SEED")
    parser.add_argument("--setting", default="", help="a line for the settings file")
    parser.add_argument("--list", action="store_true", help="print the faults, and try none")
    options = parser.parse_args()
    names = [name for name in SCENARIOS if fnmatchcase(name, options.glob.split("/")[0])]
    for name, want in find_unplayable().items():
        if name in names:
            print(f"{name} is left out, for want of {want}", file=sys.stderr)
            names.remove(name)

    # A trial spends most of its time waiting for an idle runner to leave.
    workers = int(os.environ.get("TEST_JOBS") or min(12 * len(os.sched_getaffinity(0)), 32))
    with ProcessPoolExecutor(workers) as pool:
        lists = pool.map(partial(rehearse, options.setting), names)
        faults = [fault for fault in chain(*lists) if fnmatchcase(str(fault), options.glob)]
        if options.list:
            print(*faults, sep="\n")
            return 0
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
