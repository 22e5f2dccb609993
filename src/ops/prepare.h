/* Checks a request and adds the defaults, which makes the draft of a job. */
#ifndef OPS_PREPARE_H
#define OPS_PREPARE_H

#include "ops/agent_resolve.h"
#include "ops/request.h"
#include "spool/create.h"

enum {
	REQUEST_TEXT_LIMIT = 4096, /* a label, an intent, a category, a key */
	REQUEST_CONTEXT_LIMIT = 64 * 1024,
	REQUEST_MODEL_LIMIT = 32,
	REQUEST_AGENT_LIMIT = 64,
	REQUEST_ROUNDS = 5 /* the default */
};

/* A draft, and all that it refers to beyond the request and the caller. */
struct prepared_request {
	struct draft draft;
	struct resolved_agent resolved;
	struct list environment, launcher, add_dirs;
	struct ids lineage, after, after_turns;
	struct arena arena;
};

/*
 * Prepares the job for one of the request's agents, or for its command if `agent` is NULL. It
 * changes nothing in the spool. Free the result even after a failure.
 */
int request_prepare(struct prepared_request *prepared, const struct request *request,
		    const char *agent, struct caller *caller);
void request_free_prepared(struct prepared_request *prepared);

/* The start of a prompt's first line, for a title. */
const char *request_summary(const struct buffer *prompt, struct arena *arena);

/* Fails unless the name is valid for a pool. */
int request_check_pool(const char *name);
int request_check_models(struct list_view models);

/* Fails if the command of --check is blank. It may be NULL. */
int request_check_not_blank(const char *check);

#endif
