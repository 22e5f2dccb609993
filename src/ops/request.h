/* What someone asks `run` for, and the checks and defaults that make a job's draft of it. */
#ifndef OPS_REQUEST_H
#define OPS_REQUEST_H

#include "agent/schema/schema.h"
#include "ops/agent_resolve.h"
#include "spool/create.h"

enum {
	REQUEST_TEXT_LIMIT = 4096, /* a label, an intent, a category, a key */
	REQUEST_CONTEXT_LIMIT = 64 * 1024,
	REQUEST_MODEL_LIMIT = 32
};

/* Start from REQUEST_DEFAULTS. All that it points to is the caller's. */
struct request {
	/*
	 * What can be asked for directly. The directory may be relative or NULL. `retries`,
	 * `max_output` and `queue_timeout` are UNKNOWN for the settings' own.
	 */
	struct job_spec spec;

	const struct buffer *prompt; /* or NULL */
	const struct stall *stall;   /* or NULL */
	const struct schema *schema; /* or NULL */
	struct list after;	     /* ids or names */
	bool worktree;
};

#define REQUEST_DEFAULTS                                                                           \
	((struct request){                                                                         \
		.spec = { .retries = UNKNOWN, .max_output = UNKNOWN, .queue_timeout = UNKNOWN } })

/* A draft, and all that it refers to beyond the request and the session. */
struct prepared_request {
	struct draft draft;
	struct resolved_agent resolved;
	struct list environment, launcher;
	struct ids lineage, after;
	struct arena arena;
};

/* Changes nothing. The order must be freed even on failure. */
int request_prepare(struct prepared_request *prepared, const struct request *request,
		    struct caller *caller);
void request_free_prepared(struct prepared_request *prepared);

/* The start of a prompt's first line, for a title. */
const char *request_summary(const struct buffer *prompt, struct arena *arena);

/* Fails unless it can be the name of a pool. */
int request_check_pool(const char *name);

#endif
