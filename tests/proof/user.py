"""What the person, and a plugin, do at random in chaos.py."""

import json
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from checks import read, require, until
from questions import ASKER, answer
from world import AGENT, JOB, RECEIVER, SETUP, World, all_reaped, check_by

BACKLOG = 24
PLUGIN = "plugin"  # the owner that has no notify command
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


def backlog(world: World) -> int:
    """A submitter that is killed can leave an empty record, until the next collection."""
    return sum(bool(read(path)) for path in world.spool.glob("live/*"))


def acknowledge(world: World, *options: str) -> None:
    """Confirms each notice, and answers each question, until inbox ends or is killed."""
    inbox = world.start("inbox", "--ack", "--json", *options, ERRAND_OWNER=PLUGIN)
    assert inbox.stdin and inbox.stdout
    with suppress(BrokenPipeError, json.JSONDecodeError), inbox:
        for line in inbox.stdout:
            world.hear(line)
            notice = json.loads(line)
            print(notice["notice"], file=inbox.stdin, flush=True)
            while notice["kind"] == "question" and not answer(world, notice, ERRAND_OWNER=PLUGIN):
                pass


@contextmanager
def acknowledging(world: World) -> Iterator[None]:
    over = threading.Event()

    def follow() -> None:
        while not over.wait(0.2):
            acknowledge(world, "--follow", "--until-done")

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    yield
    over.set()
    thread.join()
    acknowledge(world)


class User:
    def __init__(self, world: World, chance: random.Random) -> None:
        self.world = world
        self.chance = chance
        self.owners: dict[int, str] = {}
        self.worktrees: list[int] = []
        self.serial = 0

    def word(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def submit(self, *arguments: str, stdin: str = "", **variables: str) -> list[int]:
        owner = self.chance.choice(OWNERS)
        jobs = self.world.submit(*RUN, *arguments, stdin=stdin, ERRAND_OWNER=owner, **variables)
        self.owners |= dict.fromkeys(jobs, owner)
        return jobs

    def command(self) -> None:
        [work] = self.chance.choices(list(WORK), list(WORK.values()))
        batch = ["--each"] if self.chance.random() < 0.15 else []
        self.submit("-p", "prompt", "--retries", "1", *batch, "--", JOB, *work, stdin="nap\n" * 4)

    def checked(self) -> None:
        """Outside the checkout, where a round that changed no file would end the turn."""
        check = check_by(self.chance.choice(("picky", "nap", "stray")))
        self.submit(*AGENT, *check, "-C", str(self.world.top), "prompt")

    def limited(self) -> None:
        self.submit(*AGENT, "--wait-for-reset", "1h", "prompt", ACTS="limit")

    def halting(self) -> None:
        name = self.word("group")
        lines = "".join(self.chance.choices(("nap\n", "stray\n", "fail\n"), k=4))
        options = ["--each", "--group", name, "-j", "1", "--halt", "-p", "prompt"]
        self.submit(*options, "--", JOB, "0", "alone", stdin=lines, GROUP=name)

    def budgeted(self) -> None:
        self.submit(*AGENT, "--each", "-j", "1", "--budget-tokens", "20", "{}", stdin="a\nb\nc\n")

    def acknowledged(self) -> None:
        for job in self.world.submit("-p", "prompt", "--", JOB, "0", ERRAND_OWNER=PLUGIN):
            self.owners[job] = PLUGIN

    def asking(self) -> None:
        self.world.submit(*ASKER, ERRAND_OWNER=PLUGIN)

    def in_worktree(self) -> None:
        setup = self.chance.choice(((), SETUP))
        self.worktrees += self.submit("--worktree", *setup, "-p", "prompt", "--", JOB, "0", "edit")

    def apply(self) -> None:
        """The job may not have settled, and a git of a killed apply may still be at work."""
        if self.worktrees:
            job = self.chance.choice(self.worktrees[-3:])
            done = self.world.errand("apply", "-A", "--commit", str(job))
            require(done.returncode != 1, f"promise 4: apply saw a conflict: {done}")

    def meddle(self) -> None:
        job = self.chance.choice(list(self.owners)[-8:])
        verb = self.chance.choice(("steer", "steer", "cancel", "interrupt", "wait"))
        word = self.word("message")
        rest = {"steer": [word], "cancel": ["--json"], "wait": ["--json", "--timeout", "100ms"]}
        done = self.world.errand(verb, str(job), *rest.get(verb, []), ERRAND_OWNER=self.owners[job])
        if verb == "steer" and done.returncode == 0:
            self.world.steers.append((job, word))
        if verb == "cancel":
            self.world.note_cancelled(done.stdout)

    def backlog_is_under(self, count: int) -> bool:
        """Only a command can mend a spool whose processes have all been killed."""
        if backlog(self.world) < count:
            return True
        self.world.errand("status")
        return False

    def is_done(self) -> bool:
        return backlog(self.world) == 0

    def work(self, until_jobs: int, released_only: bool = False) -> None:
        """With `released_only`, it asks for nothing that the released program lacks."""
        deeds = {self.command: 24}
        if not released_only:
            deeds |= {self.checked: 3, self.limited: 2, self.acknowledged: 3, self.halting: 1}
            deeds |= {self.budgeted: 1, self.in_worktree: 1, self.apply: 1, self.asking: 1}
        while len(self.world.printed) + len(self.world.ledger("printed")) < until_jobs:
            all_reaped()  # or the storm would have ever more zombies to look through
            until(lambda: self.backlog_is_under(BACKLOG), "the queue moves")
            self.chance.choices(list(deeds), list(deeds.values()))[0]()
            if self.owners and self.chance.random() < 0.3:
                self.meddle()
