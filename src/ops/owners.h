/* Opening and closing the caller as an owner, and sending its notices again. */
#ifndef OPS_OWNERS_H
#define OPS_OWNERS_H

#include "ops/cancel.h"

/* A NULL `notify` leaves the default as it is, and "" removes it. A team stays one until closed. */
int owners_open(struct caller *caller, const char *notify, bool team);

/*
 * Stops its pushes and, unless `keep_jobs`, cancels its jobs, which are listed in `cancellation`.
 * Once the owner is on record as closed, the runner sees to them if the caller cannot.
 */
int owners_close(struct caller *caller, bool keep_jobs, struct cancellation *cancellation);

/* An owner that asks for new work is closed no longer. */
int owners_revive(struct caller *caller, const char *name);

enum {
	OWNERS_NO_NOTIFY = -2
};

/*
 * Starts the pushes of the job's undelivered notices over, and returns how many those are. Fails
 * with OWNERS_NO_NOTIFY if it has some and no notify command.
 */
int owners_redeliver(struct caller *caller, struct target target);

#endif
