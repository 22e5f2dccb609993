/* Decides which notices to push and when, and starts a courier for them: one at a time an owner. */
#ifndef RUNNER_PUSH_QUEUE_H
#define RUNNER_PUSH_QUEUE_H

#include "runner/job_table.h"

struct post {
	struct board *board;

	/* The waiters that hold a push back. When one dies, the push is due. */
	struct vigil *waiters;
	size_t waiter_count;

	size_t pending;	 /* parties with a push pending */
	size_t couriers; /* that are under way */
	bool recalled;	 /* none is to start */
};

/* Starts those that are due, and returns when the next will be, or NEVER. */
msec post_dispatch(struct post *post, msec now);

/* Takes note of a child's end, and returns false if it was no courier. */
bool post_reaped(struct post *post, pid_t pid, int status);

/* A waiter has said that it is well. */
void post_renew_hold(struct post *post, job_id id);

/* Makes the couriers give up their pushes, which are recorded as failed. */
void post_recall(struct post *post);

#endif
