/*
 * Every change to the caller's jobs and notices, in order. Reading them delivers no notice.
 *
 * The events are those of a job's record, and two more. "removed" says that the record was removed.
 * "collected" stands for all the earlier events of a removed record, which can no longer be read;
 * it comes where the last of them was.
 */
#ifndef OPS_CHANGES_H
#define OPS_CHANGES_H

#include "caller/caller.h"
#include "view/change.h"

#define CHANGES_NOW "now"

struct changes {
	const char *since; /* a change's cursor, or CHANGES_NOW; NULL for all that is still kept */
	bool follow;	   /* wait for new changes; changes_run() then returns only on failure */
	int (*take)(void *context, const struct change *change);
	void *context;
};

/* Fails if the entries after `since` have been dropped from the journal. */
int changes_run(const struct changes *changes, struct caller *caller);

#endif
