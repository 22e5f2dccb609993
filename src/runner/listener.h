/* Reads the journal for the runner: asks for reviews of jobs, wakes keepers and reloads limits. */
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

	/* What must still be read. A read is put off when another process keeps its lock. */
	bool all; /* every job in live/ or unread/, and every owner */
	bool limits;
	struct list owners; /* slugs */
	struct ids batches; /* first id, last id, first id... */
};

int listener_open(struct listener *listener);

/* Returns NEVER once everything has been read, and otherwise when to try again. */
msec listener_read(struct listener *listener, msec now);

#endif
