"""What a person does in each trial of steps.py. A command with ASIDE is never struck.

A scenario plays its part and returns; steps.py then waits for quiet, and audits the spool.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from checkout import edit_checkout, make_checkout, require_no_worktree, require_own_edits, state_of
from checks import read, require, until
from questions import ASKER, answer
from world import AGENT, JOB, RECEIVER, RELEASE, SETUP, World, check_by

RUN = ("--notify", RECEIVER)
ASIDE = {"SHIM_ASIDE": "1"}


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


def submit(world: World) -> None:
    """To a spool that is in use, and so has a counter that is trusted."""
    world.submit(*RUN, "--", JOB, "0", **ASIDE)
    world.submit(*RUN, "--", JOB, "0")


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
    world.await_settled(untold)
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


def check(world: World) -> None:
    """The check fails once, and the agent is told."""
    world.submit(*RUN, *AGENT, *check_by("picky"), "hello", **ASIDE)


def confine(world: World) -> None:
    """Whatever goes wrong, a check below full access does not run unconfined."""
    escape = 'echo "wrong promise 8: a check ran unconfined" >>"$WORLD/ledger"'
    probe = f'{{ {escape}; }} 2>/dev/null; echo "$ERRAND_JOB.1.$ERRAND_ATTEMPT" >checked'
    [job] = world.submit(*RUN, "-a", "agent", "--access", "edit", "--check", probe, "hi", **ASIDE)
    world.await_settled(job)
    if name := read(world.checkout / "checked").strip():
        with (world.top / "ledger").open("a") as ledger:
            ledger.write(f"checked {name}\nended {name} 0\n")


def reset(world: World) -> None:
    """The second job shares the limit that the first meets."""
    options = [*RUN, *AGENT, "--wait-for-reset", "1h"]
    world.submit(*options, "first", ACTS="limit", **ASIDE)
    world.submit(*options, "second", **ASIDE)


def halt(world: World) -> None:
    """There is room for two jobs, but the group takes one at a time, and its first job fails."""
    world.excuses.add("halt")
    world.errand("limit", "2", **ASIDE)
    options = [*RUN, "--each", "--group", "g", "-j", "1", "--halt"]
    world.submit(*options, "--", JOB, "0", "alone", stdin="fail\ncheck\n", GROUP="g")
    world.await_quiet()
    listed = world.errand("jobs", "--json", "@g", **ASIDE).stdout.splitlines()
    require(len(listed) == len(world.records()), "promise 9: @g is not all of the group")


def budget(world: World) -> None:
    """The first job spends all of it."""
    world.excuses.add("budget")
    options = [*RUN, *AGENT, "--each", "-j", "1", "--budget-tokens", "10"]
    world.submit(*options, "item {}", stdin="1\n2\n", **ASIDE)


def acknowledge(world: World) -> None:
    """A plugin reads two notices, and confirms only the first."""
    jobs = [job for _ in range(2) for job in world.submit("--", JOB, "0", **ASIDE)]
    for job in jobs:
        world.await_settled(job)
    inbox = world.start("inbox", "--ack", "--json")
    assert inbox.stdin and inbox.stdout
    line, confirmed = inbox.stdout.readline(), None
    with suppress(json.JSONDecodeError, BrokenPipeError):
        confirmed = json.loads(line)["notice"]
        world.hear(line)
        print(confirmed, file=inbox.stdin, flush=True)
    with suppress(BrokenPipeError):
        inbox.stdin.close()
    inbox.stdout.read()
    inbox.wait()
    for [turn] in (world.record(job).turns for job in jobs):
        require(not turn.delivered or turn.name == confirmed, "promise 3: delivered with no ack")
    world.errand("inbox", "--json", **ASIDE)


def ask(world: World) -> None:
    """Each question is pushed. After an answer that goes wrong, the owner answers again."""
    jobs = world.submit(*RUN, *ASKER, **ASIDE)
    for job, name in [(job, f"{job}.q{number}") for job in jobs for number in (1, 2)]:
        until(
            lambda: name in world.notices() or world.record(job).state == "settled",
            f"promise 3 holds: {name} is pushed",
        )
        for notice in world.notices().get(name, [])[:1]:
            answer(world, notice)
            if world.record(job).questions[-1:] == [""]:
                answer(world, notice, **ASIDE)


def upgrade(world: World) -> None:
    """The released program has one job running and one queued when it is replaced."""
    world.install(RELEASE)
    hold(world, "-p", "old")
    world.submit(*RUN, "--", JOB, "3")
    world.install(world.program)
    world.submit(*RUN, *check_by(), "--", JOB, "0")
    world.open_gate()


def remove_all(world: World) -> None:
    """With nothing more going wrong, nothing of any worktree need stay."""
    if jobs := world.records():
        world.errand("rm", "--force", *map(str, jobs))
    world.errand("gc")
    require_no_worktree(world)


def apply_all(world: World) -> None:
    """With nothing more going wrong, all that the jobs wrote can be had."""
    if files := world.ledger("wrote"):
        done = world.errand("apply", *map(str, world.records()))
        lost = [name for name in files if not (world.checkout / name).exists()]
        require(not lost, f"promise 6: apply did not bring {lost}: {done}")
    remove_all(world)


def worktree(world: World) -> None:
    """The submitter makes the worktree, and the keeper records the work."""
    make_checkout(world)
    world.errand("status", **ASIDE)
    world.submit(*RUN, "--worktree", "--", JOB, "0", "edit")


def setup(world: World) -> None:
    """An attempt of its own makes the worktree, which is removed since the job changes nothing."""
    world.excuses.add("setup")
    make_checkout(world)
    world.errand("status", **ASIDE)
    world.submit(*RUN, "--worktree", *SETUP, "--", JOB, "0")


def finished_work(world: World) -> str:
    make_checkout(world)
    [job] = world.submit(*RUN, "--worktree", "--", JOB, "0", "edit", "rework", **ASIDE)
    until(lambda: world.record(job).turns[0].delivered, "the job is told of")
    return str(job)


def apply(world: World) -> None:
    """It succeeds, or changes nothing, or is killed; and then a second apply finishes."""
    job = finished_work(world)
    edit_checkout(world)
    before = state_of(world)
    done = world.errand("apply", "--commit", job)
    if done.returncode != 0:
        is_in = "stdout" in read(world.top / "shim/struck")
        told = "have been changed" in done.stderr
        excused = done.returncode < 0 or is_in or told
        require(excused or state_of(world) == before, f"promise 4: it changed files: {done}")
        done = world.errand("apply", "--commit", job, **ASIDE)
    require(done.returncode == 0, f"promise 6: a second apply failed: {done}")
    require_own_edits(world)
    files = world.git("ls-tree", "--name-only", "HEAD").split()
    whole = files == [f"{job}.1.1", "lines"] and "job" in world.git("show", "HEAD:lines")
    require(whole, f"promise 4: the commit has {files}")
    require(world.git("rev-list", "--count", "HEAD") == "2\n", "apply did not make one commit")


def keep_work(world: World) -> None:
    """The job's work has not been applied, so gc must leave it."""
    job = finished_work(world)
    world.errand("gc", "--older-than", "0")
    path = world.record(int(job)).spec.get("worktree", "")
    require(read(world.spool / path / f"{job}.1.1"), "promise 6: gc removed work")


@dataclass(frozen=True)
class Scenario:
    play: Callable[[World], None]
    roles: str  # those whose steps no other scenario has
    calls: str = ".*"  # which of their steps
    finish: Callable[[World], None] | None = None  # follows the audit


def find_unplayable() -> dict[str, str]:
    """The scenarios that cannot be played here, each with what it lacks."""
    lacking = {} if RELEASE.exists() else {"upgrade": str(RELEASE)}
    if os.system("bwrap --unshare-all --ro-bind / / true 2>/dev/null") != 0:
        lacking["confine"] = "a bubblewrap that works"
    return lacking


# To keep git from starting once is enough: its exec and its input are not struck as well.
GIT = "fork|write|print|sync|create|rename|remove"

# The steps that every job has are struck in `life` and `retry`.
CHANGES = "write|print|create|overwrite|fork|release"

SCENARIOS = {
    "life": Scenario(life, "command|runner|sentinel|keeper|courier|collector"),
    "submit": Scenario(submit, "command"),
    "retry": Scenario(retry, "runner|keeper"),
    "wait": Scenario(wait, "command|keeper"),
    "cancel": Scenario(cancel, "command|keeper"),
    "steer": Scenario(steer, "command|keeper"),
    "resume": Scenario(resume, "command"),
    "each": Scenario(each, "command"),
    "gc": Scenario(gc, "command"),
    "renew": Scenario(renew, "runner"),
    "check": Scenario(check, "keeper"),
    "confine": Scenario(confine, "keeper|command", "create|fork|exec"),
    "reset": Scenario(reset, "runner|keeper", CHANGES),
    "halt": Scenario(halt, "command|runner|keeper"),
    "budget": Scenario(budget, "keeper", CHANGES),
    "acknowledge": Scenario(acknowledge, "command"),
    "ask": Scenario(ask, "command|runner|keeper|courier", CHANGES),
    "upgrade": Scenario(upgrade, "command|runner"),
    "worktree": Scenario(worktree, "command|keeper", GIT, apply_all),
    "setup": Scenario(setup, "command|keeper", GIT, remove_all),
    "apply": Scenario(apply, "command", GIT, remove_all),
    "keep-work": Scenario(keep_work, "command", GIT, apply_all),
}
