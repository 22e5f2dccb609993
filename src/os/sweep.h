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

/* In the environment of all that an attempt, or a push, starts. */
#define SWEEP_JOB_TOKEN "ERRAND_TOKEN"
#define SWEEP_PUSH_TOKEN "ERRAND_PUSH"

/* The members are the processes that match any of these that is set, and their descendants. */
struct sweep {
	pid_t reaper;		      /* its children, but for what a push has left */
	const char *variable, *token; /* those that started with VARIABLE=TOKEN */
	pid_t leader;		      /* its session, if it is still the process of `stamp` */
	const char *stamp;

	/* An unreaped child of the caller's that leads a group, which can be signalled as one. */
	pid_t group;
	msec grace;

	size_t survivors; /* once it is over: those that KILL did not end within another grace */

	msec kill_at;
	bool leader_seen;
	pid_t *asked;
	size_t asked_count;
};

/*
 * Takes the next step, and returns when to take another; or 0 once it is over. It is harmless to
 * call it sooner, and quicker to call it whenever a child has been reaped.
 */
msec sweep_step(struct sweep *sweep, msec now);

/* Takes every step, reaping any child of the caller's as it goes. */
void sweep_finish(struct sweep *sweep);

void sweep_free(struct sweep *sweep);

#endif
