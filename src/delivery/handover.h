/*
 * Handing notices over: claim, load, write, and only then confirm. A notice whose writer fails or
 * dies at any point stays pending.
 */
#ifndef DELIVERY_HANDOVER_H
#define DELIVERY_HANDOVER_H

#include "caller/scope.h"
#include "delivery/remaining.h"
#include "job/notice.h"

/* A front door's part in it. */
struct receiver {
	/* Writes them where the owner will read them. Unless it returns 0, none is delivered. */
	int (*take)(void *context, const struct notice *notices, size_t count);
	void *context;

	bool counts;   /* it uses `remaining` */
	bool together; /* one call with all of them, even if that is none; otherwise a call a job */
	bool peek;     /* nothing is delivered */
};

/* Zeroed, but for the first two. It can be filled and handed over any number of times. */
struct handover {
	struct caller *caller;
	const struct receiver *receiver;
	struct remaining remaining;

	struct ids claims;
	struct job **jobs;
	size_t job_count;
	struct notice *notices;
	size_t count;
};

/* Whether the job's notices are now this process's to hand over. Without this, one may go twice. */
bool handover_claim(struct handover *handover, job_id id);

/*
 * Adds the job's undelivered notices; only that of the target's turn if it is pinned. That turn's
 * is added even if it was delivered, unless the turn is 0. `settled_before` is how many of its
 * turns had settled when the call began.
 */
int handover_add(struct handover *handover, struct target target, size_t settled_before);

/* Gives them to the receiver, records their delivery, and empties the bundle. */
int handover_commit(struct handover *handover);

/* Empties it, giving up its claims. */
void handover_clear(struct handover *handover);
void handover_free(struct handover *handover);

#endif
