/* What someone asks `run` for, filled in one option at a time. */
#ifndef OPS_REQUEST_H
#define OPS_REQUEST_H

#include "agent/schema/schema.h"
#include "job/job.h"
#include "ops/run_options.h"

struct request {
	/* The options that a job keeps as given. The directory may be relative or NULL. */
	struct job_spec spec;

	/* The options that request_prepare() has to work something out from. */
	struct list_view agents;
	struct list_view after, inputs; /* ids or names, as is `in` */
	const char *in, *base, *setup;
	const char *command_input;
	bool worktree, dirty, tmux, each, null_separated;
	struct stall stall;
	struct schema *schema;

	const struct buffer *prompt; /* the caller's; or NULL */

	bool given[RUN_OPTION_COUNT];
	struct list lists[RUN_OPTION_COUNT]; /* the strings of the list options */
};

/*
 * Takes one use of an option into a request that began zeroed. `text` must outlive the request,
 * and is NULL for a switch. For RUN_SCHEMA it is the schema itself. The caller names the option in
 * any error.
 */
int request_set(struct request *request, enum run_option_id id, const char *text);
void request_free(struct request *request);

/* --worktree, or an option that implies it. */
bool request_wants_worktree(const struct request *request);

#endif
