/* Turns the journal's news into reviews, pokes and reloads. */
#ifndef RUNNER_LISTENER_H
#define RUNNER_LISTENER_H

#include "runner/push_queue.h"
#include "runner/scheduler.h"
#include "spool/journal.h"

struct listener {
	struct scheduler *scheduler;
	struct push_queue *pushes;
	struct wakeup wakeup;
	struct journal_reader journal;
	bool shutdown;

	/* What is yet to be read, since its lock may be held by a process that is stopped. */
	bool all; /* every job that is not done with, and every owner */
	bool limits;
	struct list owners; /* slugs */
	struct ids batches; /* first id, last id, first id... */
};

int listener_open(struct listener *listener);

/* Returns NEVER if all has been dealt with, and else when to try again. */
msec listener_read(struct listener *listener, msec now);

#endif
