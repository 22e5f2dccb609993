/*
 * The pusher: a process that makes one push and records how it went. It goes on if the runner dies.
 * Its process title is "courier".
 */
#ifndef RUNNER_PUSHER_H
#define RUNNER_PUSHER_H

#include "job/ids.h"
#include "spool/spool.h"

struct push_batch {
	const char *owner;
	const struct ids *jobs; /* in order */
	struct ids overdue;	/* jobs to push although a waiter holds them: it took too long */
	int64_t remaining;
	/* The owner's last pusher died, so its leftovers must be ended even if `jobs` is empty. */
	bool after_crash;
};

int pusher_run(struct spool *spool, const struct push_batch *batch);

#endif
