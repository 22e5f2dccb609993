/* Turns the journal's news into reviews, pokes and reloads. */
#ifndef RUNNER_TIDINGS_H
#define RUNNER_TIDINGS_H

#include "runner/post.h"
#include "runner/scheduler.h"
#include "spool/journal.h"

struct tidings {
	struct scheduler *scheduler;
	struct post *post;
	struct bell bell;
	struct journal_reader journal;
	bool shutdown;

	/* What is yet to be read, since its lock may be held by a process that is stopped. */
	bool survey; /* every job that is not done with, and every owner */
	bool limits;
	struct list owners; /* slugs */
	struct ids batches; /* first id, last id, first id... */
};

int tidings_open(struct tidings *tidings);

/* Returns NEVER if all has been dealt with, and else when to try again. */
msec tidings_read(struct tidings *tidings, msec now);

#endif
