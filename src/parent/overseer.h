/* Running a main session in the foreground, as the caller's owner, under the watchdog. */
#ifndef PARENT_OVERSEER_H
#define PARENT_OVERSEER_H

#include "agent/driver.h"
#include "ops/session.h"

struct oversight {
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
int overseer_run(struct oversight *oversight, struct session *session);

#endif
