/* Running a main session in the foreground, as the caller's owner, under the watchdog. */
#ifndef PARENT_WATCH_SUPERVISOR_H
#define PARENT_WATCH_SUPERVISOR_H

#include "agent/driver/driver.h"
#include "caller/caller.h"

struct supervision {
	char *const *argv;
	const struct driver *driver; /* or NULL */
	bool guessed;		     /* the driver was chosen by the program's name */
	bool interactive; /* the program keeps the terminal; only its hooks show progress */
	struct stall stall;
	bool kill; /* stop the program once it has stalled */

	/* Results. */
	int status;	 /* as from waitpid() */
	bool killed;	 /* for having stalled */
	bool incomplete; /* some of its output could not be written */
};

/*
 * Returns once the program has ended and its owner is closed. Inside a job, the job stays the owner
 * and is not closed.
 */
int supervisor_run(struct supervision *supervision, struct caller *caller);

#endif
