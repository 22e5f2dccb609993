/* A keeper's loop: from the moment that an attempt runs until nothing of it is left. */
#ifndef KEEPER_LOOP_H
#define KEEPER_LOOP_H

#include <signal.h>

#include "keeper/budget.h"
#include "keeper/input.h"
#include "keeper/launch.h"
#include "keeper/launcher.h"
#include "keeper/output.h"
#include "keeper/question.h"
#include "keeper/verdict.h"
#include "os/sweep.h"
#include "spool/lock_watch.h"

/* Tells a keeper that its job's record, reports or locks have changed. */
#define LOOP_POKE SIGUSR1

struct loop {
	struct spool *spool;
	struct job job; /* as it was when the attempt began */
	enum attempt_kind kind;
	struct launch launch;
	int signals;

	pid_t leader; /* 0 once it is reaped */
	int status;
	struct input input;
	struct output out, err;
	struct buffer stderr_tail;
	struct launcher launcher;
	struct monitor monitor;
	struct budget budget;
	struct asking asking;
	int64_t inquiry; /* which one the open question is about; 0 if the agent dropped it */

	/* The values that are already on record. */
	char *session;
	int64_t taken;
	bool stale;

	/* When next to write to the record, to the progress file, and the output's backlog. */
	msec save_at, publish_at, store_at;

	bool told_to_stop; /* its record holds a request to stop, or is gone */
	bool output_failed;
	msec exit_by;	 /* when to stop an agent whose turn is over; 0 before then */
	bool overstayed; /* it was still there at `exit_by` */
	msec sweep_at;	 /* when next to signal its processes; 0 until it is being stopped */
	struct sweep sweep;
	struct lock_watch runner;
	struct lock_watch waiter; /* an `errand wait` inside the job, which pauses the watchdog */
};

/* Gives an agent's input its protocol. The job's strings must last as long as the loop. */
void loop_choose_protocol(struct loop *loop, const struct job *job);

/* Returns when the tree is dead and its output is stored, with the verdict filled in. */
void loop_run(struct loop *loop, struct verdict *verdict);

#endif
