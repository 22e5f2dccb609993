"""How a broken promise is reported, and how a condition is waited for."""

import time
from collections.abc import Callable
from pathlib import Path

PATIENCE = 30.0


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
