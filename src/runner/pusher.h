/* The process that makes one push and records how it went. It goes on if the runner dies. */
#ifndef RUNNER_PUSHER_H
#define RUNNER_PUSHER_H

#include "job/ids.h"
#include "spool/spool.h"

struct push_batch {
	const char *owner;
	const struct ids *jobs; /* in order */
	struct ids overdue;	/* those whose waiter has had its time, and is to be passed by */
	int64_t remaining;
	bool after_crash; /* the last courier is known to have died, so there is work even with no
			     jobs */
};

int pusher_run(struct spool *spool, const struct push_batch *batch);

#endif
