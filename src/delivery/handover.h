/*
 * Handing notices over: claim, load, write, and only then confirm. A notice whose writer fails or
 * dies at any point stays pending.
 */
#ifndef DELIVERY_HANDOVER_H
#define DELIVERY_HANDOVER_H

#include "caller/scope.h"
#include "delivery/remaining.h"
#include "job/notice.h"

/* What a command, a hook or a tool supplies to be handed notices. */
struct receiver {
	/* Writes notices where the owner will read them. They are delivered if it returns 0. */
	int (*take)(void *context, const struct notice *notices, size_t count);
	void *context;

	bool counts;   /* take() reads each notice's `remaining` */
	bool together; /* call take() once, even with no notice, rather than once a job */
	bool peek;     /* nothing is delivered */
};

/* Set `caller` and `receiver`, and zero the rest. It can be filled and committed many times. */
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

/* Takes the job's claim, so that no other process hands its notices over. False if one has it. */
bool handover_claim(struct handover *handover, job_id id);

/*
 * Adds the notice of the target's turn, even if it was delivered; turn 0 names none. Unless the
 * target is pinned, also adds the job's other undelivered notices. `settled_before` is how many of
 * the job's turns had settled when the command began.
 */
int handover_add(struct handover *handover, struct target target, size_t settled_before);

/* Gives the notices to the receiver, records their delivery, and empties the handover. */
int handover_commit(struct handover *handover);

/* Empties the handover and gives up its claims. */
void handover_clear(struct handover *handover);
void handover_free(struct handover *handover);

#endif
