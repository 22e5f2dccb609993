/* Running a main session in the foreground, as the caller's owner, under the watchdog. */
#ifndef PARENT_WATCH_SUPERVISOR_H
#define PARENT_WATCH_SUPERVISOR_H

#include "agent/driver/driver.h"
#include "caller/caller.h"

struct supervision {
	char *const *argv;
	const struct driver *driver; /* or NULL */
	bool guessed;		     /* from the program's name */
	bool interactive;	     /* it keeps its terminal, and only its hooks speak for it */
	struct stall stall;
	bool kill; /* at the last tier */

	/* Set. */
	int status;	 /* as from waitpid() */
	bool killed;	 /* for having stalled */
	bool incomplete; /* some of its output could not be written */
};

/* Returns when it has ended and its owner is closed. Inside a job, the job stays its owner. */
int supervisor_run(struct supervision *supervision, struct caller *caller);

#endif
