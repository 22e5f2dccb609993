"""Reads a job's record as errand-spool(5) describes it, with none of errand's code."""

from dataclasses import dataclass, field

from checks import require

# A notice's events do not change the job's state.
NOTICE_EVENTS = ("push", "missed", "dead", "delivered")
TRANSITIONS = {
    ("blank", "job"): "described",
    ("described", "queued"): "queued",
    ("queued", "message"): "queued",
    ("queued", "started"): "running",
    ("queued", "settled"): "settled",
    ("running", "message"): "running",
    ("running", "heard"): "running",
    ("running", "asked"): "running",
    ("running", "answered"): "running",
    ("running", "stop"): "running",
    ("running", "requeued"): "queued",
    ("running", "settled"): "settled",
    ("settled", "erased"): "settled",
    ("settled", "queued"): "queued",
}

Fields = dict[str, str]


@dataclass
class Attempt:
    name: str  # JOB.TURN.ATTEMPT
    kind: str  # work, check or setup
    started_at: int
    ending: Fields = field(default_factory=dict)


@dataclass
class Turn:
    name: str  # JOB.TURN
    attempts: list[Attempt] = field(default_factory=list)
    ending: Fields = field(default_factory=dict)
    ended_at: int = 0
    delivered: bool = False


@dataclass
class Record:
    state: str = "blank"
    spec: Fields = field(default_factory=dict)
    turns: list[Turn] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # the answer to each; "" for none


def fold_notice_event(record: Record, event: str, fields: Fields) -> None:
    if "question" in fields:
        require(int(fields["question"]) <= len(record.questions), f"{event} of no question")
        return
    turn = record.turns[int(fields["turn"]) - 1]
    require(turn.ending and not turn.delivered, f"{turn.name}: {event} out of order")
    turn.delivered = event == "delivered"


def fold_job_event(record: Record, job: int, at: int, event: str, fields: Fields) -> None:
    before = record.state
    require((before, event) in TRANSITIONS, f"promise 2: job {job}: {event} while {before}")
    record.state = TRANSITIONS[before, event]
    if event == "job":
        record.spec = fields
        return
    if event == "queued":
        record.turns.append(Turn(f"{job}.{len(record.turns) + 1}"))
    turn = record.turns[-1]
    if event == "asked":
        record.questions.append("")
    if event == "answered":
        require(record.questions[-1:] == [""], f"promise 2: job {job} was answered twice")
        record.questions[-1] = fields["state"]
    if event == "started":
        name = f"{turn.name}.{len(turn.attempts) + 1}"
        turn.attempts.append(Attempt(name, fields.get("kind", "work"), at))
    if before == "running" and record.state != "running":
        turn.attempts[-1].ending = fields
    if event == "settled":
        turn.ending, turn.ended_at = fields, at


def fold(job: int, text: str) -> Record:
    record = Record()
    for line in text.split("\n")[:-1]:
        at, event, *rest = line.split("\t")
        fields = dict(item.partition("=")[::2] for item in rest)
        if event in NOTICE_EVENTS:
            fold_notice_event(record, event, fields)
        elif event != "env":
            fold_job_event(record, job, int(at), event, fields)
    return record
