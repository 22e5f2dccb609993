/*
 * Holds starts back while something is short, such as processes or disk space. It does no I/O, and
 * is handed the time.
 */
#ifndef RUNNER_THROTTLE_H
#define RUNNER_THROTTLE_H

#include <stdint.h>

#include "base/clock.h"

struct throttle {
	size_t ceiling; /* how many jobs the limit on processes has room for */
	size_t room;	/* how many may run at present: fewer, after a fork has failed */
	msec grow_at;	/* when `room` next doubles */
	msec start_at;	/* no job starts before this */
	int cause;	/* the errno of the last start that failed */
};

struct throttle throttle_new(uint64_t process_limit);

/* Takes note of a start that failed while that many jobs were running. */
void throttle_fail(struct throttle *throttle, int cause, size_t running, msec now);

/* Returns 0 if one more job may start, and otherwise the errno that stands for the reason. */
int throttle_check(struct throttle *throttle, size_t running, msec now);

/* The cause of a start that failed so lately that the next may well fail too; or 0. */
int throttle_recent_cause(const struct throttle *throttle, msec now);

/* When either of those answers may next change by itself, or NEVER. */
msec throttle_deadline(const struct throttle *throttle, msec now);

#endif
