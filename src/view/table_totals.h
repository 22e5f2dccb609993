/* The counts and the cost of some jobs, for the foot of a table. */
#ifndef VIEW_TABLE_TOTALS_H
#define VIEW_TABLE_TOTALS_H

#include "job/job.h"
#include "view/style.h"

enum {
	TOTALS_WAITS = 32
};

/* Zeroed, it has counted nothing. */
struct totals {
	size_t jobs, in_state[STATE_COUNT], undelivered;
	int64_t cost;
	size_t priced, unpriced; /* jobs that reported a cost, and that reported only tokens */

	/* The first few things that queued jobs wait for, and how many wait for each. */
	struct list waits_for;
	size_t waiting[TOTALS_WAITS];
};

void totals_add(struct totals *totals, const struct job *job);
void totals_free(struct totals *totals);

/* Appends "40 jobs: 4 running, 33 completed, 3 failed; $1.20", with no newline. */
void totals_describe(struct buffer *out, const struct totals *totals, const struct style *style);

/* Appends "26 jobs wait for ...", naming what the most jobs wait for; nothing if none waits. */
void totals_describe_wait(struct buffer *out, const struct totals *totals);

#endif
