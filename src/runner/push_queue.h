/*
 * Decides which notices to push and when, and forks pushers: at most one for each owner at a time.
 */
#ifndef RUNNER_PUSH_QUEUE_H
#define RUNNER_PUSH_QUEUE_H

#include "runner/job_table.h"

struct push_queue {
	struct job_table *table;

	/*
	 * Processes in `wait` whose jobs' pushes are held back. When one dies, its pushes are due.
	 */
	struct lock_watch *waiters;
	size_t waiter_count;

	size_t pending; /* how many owners have a push pending */
	size_t pushers; /* how many pushes are under way */
	bool aborted;	/* no further push may start */
};

/* Starts the pushes that are due. Returns when the next one is due, or NEVER. */
msec push_queue_dispatch(struct push_queue *pushes, msec now);

/* Call for each child that is reaped. Returns false if it was not a pusher. */
bool push_queue_reaped(struct push_queue *pushes, pid_t pid, int status);

/*
 * Restarts the time for which a waiter may hold back this job's push: it has shown that it is
 * alive.
 */
void push_queue_renew_hold(struct push_queue *pushes, job_id id);

/* Makes every pusher give up its push, which is recorded as failed. */
void push_queue_abort(struct push_queue *pushes);

#endif
