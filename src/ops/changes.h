/*
 * Every change of the caller's jobs and notices, in order. It consumes nothing.
 *
 * The events are those of a job's record, and two more. "removed" is the record's removal. Changes
 * that can no longer be read for that reason come as one "collected", in the place of their last.
 */
#ifndef OPS_CHANGES_H
#define OPS_CHANGES_H

#include "caller/caller.h"
#include "view/change.h"

#define CHANGES_NOW "now"

struct changes {
	const char *since; /* a change's cursor, or CHANGES_NOW; NULL for all that is still kept */
	bool follow;	   /* it returns only on failure */
	int (*take)(void *context, const struct change *change);
	void *context;
};

/* Fails if the journal no longer holds what comes next. */
int changes_run(const struct changes *changes, struct caller *caller);

#endif
