/* The model's enumerations, and their names in the spool and in JSON. A "none" has a NULL name. */
#ifndef JOB_ENUMS_H
#define JOB_ENUMS_H

#include <stdbool.h>

enum job_state {
	STATE_NONE,
	STATE_QUEUED,
	STATE_RUNNING,
	STATE_COMPLETED,
	STATE_FAILED,
	STATE_CANCELLED,
	STATE_INTERRUPTED,
	STATE_COUNT
};

enum job_reason {
	REASON_NONE,

	REASON_EXIT,
	REASON_SIGNAL,
	REASON_AGENT,
	REASON_TIMEOUT,
	REASON_STALLED,
	REASON_LOOP,
	REASON_BUDGET,
	REASON_OUTPUT,
	REASON_SCHEMA,
	REASON_CHECK,
	REASON_SETUP,
	REASON_DEPENDENCY,
	REASON_EXPIRED,

	REASON_CANCEL,
	REASON_INTERRUPT,
	REASON_OWNER,
	REASON_SHUTDOWN,
	REASON_HALT,

	REASON_LAUNCH,
	REASON_PROMPT,
	REASON_LOST,
	REASON_COUNT
};

/* The class of an agent's error, which decides whether and how it is tried again. */
enum fault {
	FAULT_NONE,
	FAULT_RATE_LIMIT,
	FAULT_OVERLOAD,
	FAULT_NETWORK,
	FAULT_KEY,
	FAULT_QUOTA,
	FAULT_MODEL,	/* unknown model */
	FAULT_TOO_LONG, /* the prompt is too long */
	FAULT_SESSION,	/* unknown session, or a resume that became a new one */
	FAULT_REFUSED,	/* the provider's filter or the CLI would not take the prompt */
	FAULT_BUDGET,	/* the CLI enforced --max-cost itself */
	FAULT_LOOP,	/* the CLI itself stopped a loop */
	FAULT_EMPTY,	/* it ended after a tool call, with no answer */
	FAULT_OTHER,
	FAULT_COUNT
};

/* Why an attempt was made. */
enum cause {
	CAUSE_FIRST,
	CAUSE_RETRY,
	CAUSE_FALLBACK,
	CAUSE_STEER,
	CAUSE_SCHEMA,
	CAUSE_CHECK, /* the check failed */
	CAUSE_RESET, /* it waited for a usage limit to end */
	CAUSE_COUNT
};

/* What an attempt runs. */
enum attempt_kind {
	ATTEMPT_WORK,  /* the agent or the command */
	ATTEMPT_CHECK, /* --check */
	ATTEMPT_SETUP, /* the checkout of its worktree, and --setup */
	ATTEMPT_KIND_COUNT
};

enum check_status {
	CHECK_NONE,
	CHECK_PASSED,
	CHECK_FAILED,
	CHECK_STATUS_COUNT
};

/* Whether an answer fits the job's --schema. */
enum structured {
	STRUCTURED_NONE,
	STRUCTURED_VALID,
	STRUCTURED_INVALID,
	STRUCTURED_MISSING,
	STRUCTURED_COUNT
};

enum delivery_state {
	DELIVERY_NONE,
	DELIVERY_PENDING,
	DELIVERY_DELIVERED,
	DELIVERY_DEAD,
	DELIVERY_SUPPRESSED,
	DELIVERY_COUNT
};

/* What became of a question. */
enum question_state {
	QUESTION_OPEN,
	QUESTION_ALLOWED,
	QUESTION_DENIED,
	QUESTION_ANSWERED,  /* a question that asks for no permission got its text */
	QUESTION_EXPIRED,   /* nobody answered in time, which denies it */
	QUESTION_WITHDRAWN, /* the agent took it back, or its attempt ended */
	QUESTION_STATE_COUNT
};

enum notice_kind {
	NOTICE_RESULT,
	NOTICE_QUESTION,
	NOTICE_QUIESCENT, /* a team has gone quiet */
	NOTICE_KIND_COUNT
};

/* How a notice reached its owner: taken by a command, or sent by the notify command. */
enum route {
	ROUTE_NONE,
	ROUTE_PULL,
	ROUTE_PUSH,
	ROUTE_COUNT
};

/* How a command came by a notice; errand(1) describes each word. */
enum handover_kind {
	HANDOVER_NONE,
	HANDOVER_WAITED,
	HANDOVER_SUPERSEDED,
	HANDOVER_RECOVERED,
	HANDOVER_ALREADY,
	HANDOVER_COUNT
};

extern const char *const state_names[STATE_COUNT];
extern const char *const reason_names[REASON_COUNT];
extern const char *const fault_names[FAULT_COUNT];
extern const char *const cause_names[CAUSE_COUNT];
extern const char *const attempt_kind_names[ATTEMPT_KIND_COUNT];
extern const char *const check_status_names[CHECK_STATUS_COUNT];
extern const char *const structured_names[STRUCTURED_COUNT];
extern const char *const delivery_names[DELIVERY_COUNT]; /* DELIVERY_NONE is "none" */
extern const char *const question_state_names[QUESTION_STATE_COUNT];
extern const char *const notice_kind_names[NOTICE_KIND_COUNT];
extern const char *const route_names[ROUTE_COUNT];
extern const char *const handover_names[HANDOVER_COUNT];

/* Each reason belongs to one state; no reason is STATE_COMPLETED. */
enum job_state reason_state(enum job_reason reason);

/* A rate limit or a spent quota, which time may mend. */
bool fault_is_limit(enum fault fault);

/* The reason with which a turn fails if this fault is its last. Most are REASON_AGENT. */
enum job_reason fault_reason(enum fault fault);

#endif
