/* Running a notify command. */
#ifndef RUNNER_NOTIFY_H
#define RUNNER_NOTIFY_H

#include <signal.h>

#include "spool/lineage.h"

/* Tells a courier to give up its push. */
#define NOTIFY_ABORT SIGTERM

/* Gives it `lines` on stdin. Returns NULL if it exits 0 in time, else the cause, allocated. */
char *notify_run(const struct spool *spool, const char *owner, struct channel *channel,
		 const struct buffer *lines);

/* Ends whatever the owner's earlier pushes have left running. */
void notify_end_leftovers(const struct spool *spool, const char *owner);

/* Whether the courier has been told to give up. */
bool notify_aborted(void);

#endif
