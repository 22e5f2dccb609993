/* Running a notify command. */
#ifndef RUNNER_NOTIFY_H
#define RUNNER_NOTIFY_H

#include <signal.h>

#include "spool/lineage.h"

/* The signal that tells a pusher to give up its push. */
#define NOTIFY_ABORT SIGTERM

/*
 * Runs the channel's command with `lines` on stdin. Returns NULL if it exits 0 in time, else the
 * cause of its failure, allocated.
 */
char *notify_run(const struct spool *spool, const char *owner, struct channel *channel,
		 const struct buffer *lines);

/* Ends whatever the owner's earlier pushes have left running. */
void notify_end_leftovers(const struct spool *spool, const char *owner);

/* Whether this process has received NOTIFY_ABORT. */
bool notify_aborted(void);

#endif
