/* Waiting for jobs to settle, and handing over their notices. */
#ifndef DELIVERY_WAIT_H
#define DELIVERY_WAIT_H

#include "delivery/handover.h"
#include "delivery/wait_set.h"

enum wait_result {
	WAIT_DONE,
	WAIT_TIMED_OUT,
	WAIT_ASKED,  /* a job waits for an answer; the receiver has been given its question */
	WAIT_NOTHING /* `any`, with nothing to wait for */
};

struct wait {
	/* With no target, it waits for each job that the caller reaches and has yet to hear of. */
	const struct target *targets;
	size_t count;
	bool any;      /* end with the first job that settles */
	bool fresh;    /* the call itself began these turns, so none had settled before it */
	msec deadline; /* on the steady clock, or NEVER */
	int interrupt; /* see struct spool_watch */
	struct receiver receiver;

	/*
	 * Unless NULL, called with the receiver's context before each sleep. Returns the time at
	 * which it wants to be called again.
	 */
	msec (*tick)(void *context, struct wait_set *set);

	/* wait_run() sets these before it calls the receiver for the last time. */
	enum wait_result result;
	bool interrupted; /* the wait failed because `interrupt` became readable */
	int exit_status;  /* of the first job, in order, that did not complete */
	job_id asker;	  /* after WAIT_ASKED, the first job that asks */
	size_t handed;	  /* how many of the targets, from the first, need no more waiting for */
	size_t left_out;  /* settled jobs that the receiver's report had no room for */
};

/* The wait holds back pushes until the process exits: the runner watches for that exit. */
int wait_run(struct wait *wait, struct caller *caller);

#endif
