#include "job/enums.h"

const char *const state_names[STATE_COUNT] = {
	[STATE_QUEUED] = "queued",	 [STATE_RUNNING] = "running",
	[STATE_COMPLETED] = "completed", [STATE_FAILED] = "failed",
	[STATE_CANCELLED] = "cancelled", [STATE_INTERRUPTED] = "interrupted",
};

const char *const reason_names[REASON_COUNT] = {
	[REASON_EXIT] = "exit",		  [REASON_SIGNAL] = "signal",
	[REASON_AGENT] = "agent",	  [REASON_TIMEOUT] = "timeout",
	[REASON_STALLED] = "stalled",	  [REASON_LOOP] = "loop",
	[REASON_BUDGET] = "budget",	  [REASON_OUTPUT] = "output",
	[REASON_SCHEMA] = "schema",	  [REASON_CHECK] = "check",
	[REASON_SETUP] = "setup",	  [REASON_DEPENDENCY] = "dependency",
	[REASON_EXPIRED] = "expired",	  [REASON_CANCEL] = "cancel",
	[REASON_INTERRUPT] = "interrupt", [REASON_OWNER] = "owner",
	[REASON_SHUTDOWN] = "shutdown",	  [REASON_HALT] = "halt",
	[REASON_LAUNCH] = "launch",	  [REASON_PROMPT] = "prompt",
	[REASON_LOST] = "lost",
};

const char *const fault_names[FAULT_COUNT] = {
	[FAULT_RATE_LIMIT] = "rate_limit",
	[FAULT_OVERLOAD] = "overload",
	[FAULT_NETWORK] = "network",
	[FAULT_KEY] = "key",
	[FAULT_QUOTA] = "quota",
	[FAULT_MODEL] = "model",
	[FAULT_TOO_LONG] = "too_long",
	[FAULT_SESSION] = "session",
	[FAULT_REFUSED] = "refused",
	[FAULT_BUDGET] = "budget",
	[FAULT_LOOP] = "loop",
	[FAULT_EMPTY] = "empty",
	[FAULT_OTHER] = "other",
};

const char *const cause_names[CAUSE_COUNT] = {
	[CAUSE_FIRST] = "first", [CAUSE_RETRY] = "retry",   [CAUSE_FALLBACK] = "fallback",
	[CAUSE_STEER] = "steer", [CAUSE_SCHEMA] = "schema", [CAUSE_CHECK] = "check",
	[CAUSE_RESET] = "reset",
};

const char *const attempt_kind_names[ATTEMPT_KIND_COUNT] = {
	[ATTEMPT_WORK] = "work",
	[ATTEMPT_CHECK] = "check",
	[ATTEMPT_SETUP] = "setup",
};

const char *const check_status_names[CHECK_STATUS_COUNT] = {
	[CHECK_PASSED] = "passed",
	[CHECK_FAILED] = "failed",
};

const char *const structured_names[STRUCTURED_COUNT] = {
	[STRUCTURED_VALID] = "valid",
	[STRUCTURED_INVALID] = "invalid",
	[STRUCTURED_MISSING] = "missing",
};

const char *const delivery_names[DELIVERY_COUNT] = {
	[DELIVERY_NONE] = "none",
	[DELIVERY_PENDING] = "pending",
	[DELIVERY_DELIVERED] = "delivered",
	[DELIVERY_DEAD] = "dead",
	[DELIVERY_SUPPRESSED] = "suppressed",
};

const char *const question_state_names[QUESTION_STATE_COUNT] = {
	[QUESTION_OPEN] = "open",	[QUESTION_ALLOWED] = "allowed",
	[QUESTION_DENIED] = "denied",	[QUESTION_ANSWERED] = "answered",
	[QUESTION_EXPIRED] = "expired", [QUESTION_WITHDRAWN] = "withdrawn",
};

const char *const notice_kind_names[NOTICE_KIND_COUNT] = {
	[NOTICE_RESULT] = "result",
	[NOTICE_QUESTION] = "question",
	[NOTICE_QUIESCENT] = "quiescent",
};

const char *const route_names[ROUTE_COUNT] = {
	[ROUTE_PULL] = "pull",
	[ROUTE_PUSH] = "push",
};

const char *const handover_names[HANDOVER_COUNT] = {
	[HANDOVER_WAITED] = "waited",
	[HANDOVER_SUPERSEDED] = "superseded",
	[HANDOVER_RECOVERED] = "recovered",
	[HANDOVER_ALREADY] = "already",
};

enum job_state reason_state(enum job_reason reason)
{
	switch (reason) {
	case REASON_NONE:
		return STATE_COMPLETED;
	case REASON_CANCEL:
	case REASON_INTERRUPT:
	case REASON_OWNER:
	case REASON_SHUTDOWN:
	case REASON_HALT:
		return STATE_CANCELLED;
	case REASON_LAUNCH:
	case REASON_PROMPT:
	case REASON_LOST:
		return STATE_INTERRUPTED;
	default:
		return STATE_FAILED;
	}
}

enum job_reason fault_reason(enum fault fault)
{
	switch (fault) {
	case FAULT_MODEL:
	case FAULT_TOO_LONG:
	case FAULT_SESSION:
	case FAULT_REFUSED:
		return REASON_PROMPT;
	case FAULT_LOOP:
		return REASON_LOOP;
	case FAULT_BUDGET:
		return REASON_BUDGET;
	default:
		return REASON_AGENT;
	}
}

bool fault_is_limit(enum fault fault)
{
	return fault == FAULT_RATE_LIMIT || fault == FAULT_QUOTA;
}
