/* Opening a settled agent's session in its own CLI, for a person at a terminal. */
#ifndef OPS_ATTACH_H
#define OPS_ATTACH_H

#include "caller/caller.h"

struct attachment {
	job_id id;
	bool callers_environment; /* lay all the caller's variables over the job's */

	/* Set by attach_begin(): what to run, in the job's directory. */
	struct job job;
	struct list argv, environment;
};

/*
 * Reserves the session: the job starts no new turn until attach_end(), or until this process dies.
 * Call attach_end() even after a failure.
 */
int attach_begin(struct attachment *attachment, struct caller *caller);
void attach_end(struct attachment *attachment, struct caller *caller);

#endif
