"""A job that asks twice, and an owner who allows the one command and denies the other."""

from typing import Any

from world import World

ALLOWED = 'echo "allowed $ERRAND_JOB" >>"$WORLD/ledger"'
DENIED = 'echo "wrong promise 8: job $ERRAND_JOB ran what was denied" >>"$WORLD/ledger"'
ASKER = ("-a", "asker", "--access", "edit", "--ask", f"run {ALLOWED}\nrun {DENIED}")


def answer(world: World, notice: dict[str, Any], **variables: str) -> bool:
    """Returns whether the command lived to say anything."""
    verdict = "allow" if notice["question"]["input"]["command"] == ALLOWED else "deny"
    done = world.errand("answer", notice["notice"], verdict, **variables)
    return bool(done.stdout or done.stderr)
