/* Decides which notices to push and when, and starts a courier for them: one at a time an owner. */
#ifndef RUNNER_PUSH_QUEUE_H
#define RUNNER_PUSH_QUEUE_H

#include "runner/job_table.h"

struct push_queue {
	struct job_table *table;

	/* The waiters that hold a push back. When one dies, the push is due. */
	struct lock_watch *waiters;
	size_t waiter_count;

	size_t pending; /* parties with a push pending */
	size_t pushers; /* that are under way */
	bool aborted;	/* none is to start */
};

/* Starts those that are due, and returns when the next will be, or NEVER. */
msec push_queue_dispatch(struct push_queue *pushes, msec now);

/* Takes note of a child's end, and returns false if it was no courier. */
bool push_queue_reaped(struct push_queue *pushes, pid_t pid, int status);

/* A waiter has said that it is well. */
void push_queue_renew_hold(struct push_queue *pushes, job_id id);

/* Makes the couriers give up their pushes, which are recorded as failed. */
void push_queue_abort(struct push_queue *pushes);

#endif
