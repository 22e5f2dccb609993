"""What a power cut could take back at each point of a trace from shim.c.

A file's bytes are safe once it is synced, and its name once its directory is.
"""

import re
from pathlib import Path

from checks import require

RECORD = re.compile(r"(?:live|unread|done)/\d+")
FILES = re.compile(r"files/\d+(?:/.*(?<!\.progress)(?<!\.new))?")

# Losing any other repeats a notice at worst.
LASTING = ("job", "queued", "message", "started", "stop", "requeued", "settled")


def check_trace(trace: list[list[str]], spool: Path) -> None:
    """Each step is [PID, ROLE, CALL, OBJECT]."""
    # What is at risk, as (who changed it, what, the path whose sync would make it safe).
    risks: set[tuple[str, str, str]] = set()
    started: set[str] = set()
    seen: set[str] = set()
    moved: set[str] = set()  # the directories that have gained a record since their last sync

    def require_safe(pid: str, kinds: list[re.Pattern[str]], moment: str) -> None:
        for who, path, sync in risks:
            relied_on = who == pid and any(kind.fullmatch(path) for kind in kinds)
            require(not relied_on, f"{moment} with {path} waiting for a sync of {sync}")
        seen.add(moment)

    for pid, role, call, rest in trace:
        whole, event = rest.rsplit(" ", 1) if call == "write" else (rest, "")
        path = whole.removeprefix(f"{spool}/")
        if call == "write" and RECORD.fullmatch(path):
            # A batch's records are hidden until all of it is synced.
            if event in LASTING and event != "job":
                require_safe(pid, [FILES], f"{event} was written")
            if event in LASTING:
                risks.add((pid, path, path))
            if event == "started":
                started.add(pid)
        elif call == "write":
            risks.add((pid, path, path))
        elif call == "rename" and path in ("live", "unread"):
            require(not moved, f"{path} was renewed before {moved} were synced")
        elif call == "rename" and path.startswith(("unread/", "done/")):
            moved.add(str(Path(path).parent))
        elif call == "create" or (call == "rename" and path.startswith("live/")):
            risks.add((pid, path, str(Path(path).parent)))
        elif call in ("sync", "syncfs"):
            risks = {risk for risk in risks if call == "sync" and risk[2] != path}
            moved.discard(path)
        elif call == "print":
            require_safe(pid, [RECORD, FILES], "a command printed")
        elif call == "release" and role == "keeper":
            require(pid in started, "a job was let go before started was written")
            require_safe(pid, [RECORD], "a job was let go")
        elif call == "exec" and role == "keeper" and rest != "git":
            require("a job was let go" in seen, "a job did not wait at its gate")
            seen.remove("a job was let go")

    for pid in {risk[0] for risk in risks}:
        require_safe(pid, [RECORD], "a process ended")
    require({"a command printed", "settled was written"} <= seen, "the trace shows no job")
