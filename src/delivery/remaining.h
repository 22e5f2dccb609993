/* What the caller has yet to hear of: its unsettled jobs, and its team's quiescent notice. */
#ifndef DELIVERY_REMAINING_H
#define DELIVERY_REMAINING_H

#include "base/index.h"
#include "caller/caller.h"
#include "spool/journal.h"

/*
 * A count of the caller's unsettled jobs, kept up to date from the journal. Set `caller` and
 * `exact`, and zero the rest. Nothing is read until the first count.
 */
struct remaining {
	struct caller *caller;
	bool exact; /* wait for a writer that is settling a job at the time of the first count */

	bool counted; /* the journal is open, and the members below are valid */
	struct journal_reader journal;
	struct index unsettled;
	int64_t count;
};

int64_t remaining_count(struct remaining *remaining);
void remaining_free(struct remaining *remaining);

/*
 * Whether the caller leads a team that has worked since its last quiescent notice, and so is owed
 * another. Returns 1, 0 or -1. Call it before reading any job: the runner creates that notice
 * first, and only then makes this false.
 */
int remaining_has_team_notice(const struct caller *caller);

#endif
