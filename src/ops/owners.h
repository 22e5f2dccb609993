/* Opening and closing the caller as an owner, and sending its notices again. */
#ifndef OPS_OWNERS_H
#define OPS_OWNERS_H

#include "ops/cancel.h"

/*
 * Opens the caller as an owner. A NULL `notify` keeps its default notify command, and "" removes
 * that command. An owner that leads a team goes on leading it until it is closed.
 */
int owners_open(struct caller *caller, const char *notify, bool team);

/*
 * Stops the owner's pushes and, unless `keep_jobs`, cancels its jobs and lists them in
 * `cancellation`. If the caller dies after the owner is recorded as closed, the runner cancels
 * them.
 */
int owners_close(struct caller *caller, bool keep_jobs, struct cancellation *cancellation);

/* Reopens the owner `name` if it was closed. Called when that owner submits new work. */
int owners_revive(struct caller *caller, const char *name);

enum {
	OWNERS_NO_NOTIFY = -2
};

/*
 * Restarts the pushes of the job's undelivered notices, and returns how many there are. Returns
 * OWNERS_NO_NOTIFY if there are some but the job has no notify command.
 */
int owners_redeliver(struct caller *caller, struct target target);

#endif
