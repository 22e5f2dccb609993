/*
 * Ending a tree of processes, wherever its members have moved: TERM and CONT, then KILL. errand's
 * own background processes, of any spool, and everything under them are never part of a tree.
 */
#ifndef OS_SWEEP_H
#define OS_SWEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/clock.h"

/* Variables that mark every process that an attempt, or a push, starts. */
#define SWEEP_JOB_TOKEN "ERRAND_TOKEN"
#define SWEEP_PUSH_TOKEN "ERRAND_PUSH"

/* A tree is what `reaper`, `token` or `leader` selects, and the descendants of that. */
struct sweep {
	pid_t reaper;		      /* this process's children, except those a push left */
	const char *variable, *token; /* processes that started with VARIABLE=TOKEN */
	pid_t leader;		      /* this process's session, if `stamp` still matches it */
	const char *stamp;

	/* An unreaped child of the caller's that leads a group, which can be signalled as one. */
	pid_t group;
	msec grace;

	size_t survivors; /* at the end: members still alive a grace period after KILL */

	/* The sweep's own state. */
	msec kill_at;
	bool leader_seen;
	pid_t *terminated;
	size_t terminated_count;
};

/*
 * Takes the next step. Returns when to take another, or 0 once the sweep is over. Calling it
 * early is harmless, and calling it whenever a child has been reaped ends the sweep sooner.
 */
msec sweep_step(struct sweep *sweep, msec now);

/* Takes every step, reaping any child of the caller's as it goes. */
void sweep_finish(struct sweep *sweep);

void sweep_free(struct sweep *sweep);

#endif
