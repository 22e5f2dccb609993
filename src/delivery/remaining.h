/* How many of the caller's jobs are unsettled, kept up to date without reading them all again. */
#ifndef DELIVERY_REMAINING_H
#define DELIVERY_REMAINING_H

#include "base/index.h"
#include "caller/caller.h"
#include "spool/journal.h"

/* Set `caller` and `exact`, and zero the rest. Nothing is read until the first count. */
struct remaining {
	struct caller *caller;
	bool exact; /* wait for a writer that is settling a job at the time of the first count */

	bool taken;
	struct journal_reader journal;
	struct index unsettled;
	int64_t count;
};

int64_t remaining_count(struct remaining *remaining);
void remaining_free(struct remaining *remaining);

#endif
