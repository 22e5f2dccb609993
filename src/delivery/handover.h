/*
 * Handing notices over: claim, load, write, and only then confirm. A notice whose writer fails or
 * dies at any point stays pending.
 */
#ifndef DELIVERY_HANDOVER_H
#define DELIVERY_HANDOVER_H

#include "caller/scope.h"
#include "delivery/remaining.h"
#include "job/notice.h"
#include "view/room.h"

enum {
	HANDOVER_NOTICE_LIMIT = 10000 /* in one report, whatever its room */
};

/* What a command, a hook or a tool supplies to be handed notices. */
struct receiver {
	/* Writes notices where the owner will read them. They are delivered if it returns 0. */
	int (*take)(void *context, const struct notice *notices, size_t count);
	void *context;

	/*
	 * With `together`, take() makes one report with this room. It is called once, even with no
	 * notice, and gets only the notices whose lines fit. Otherwise it is called once a job.
	 */
	bool together;
	struct room room;

	bool counts; /* take() reads each notice's `remaining` */
	bool peek;   /* nothing is delivered */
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

	size_t lines_cost; /* of the notices' lines in the report */
	bool full;	   /* the report has no room for another notice */
};

/* Takes the job's claim, so that no other process hands its notices over. False if one has it. */
bool handover_claim(struct handover *handover, job_id id);

/*
 * Adds the notice of the target's turn, even if it was delivered. Unless the target is pinned, also
 * adds the job's other undelivered results. Turn 0 stands for all that is undelivered, a question
 * too. `settled_before` is how many of the job's turns had settled when the command began.
 */
int handover_add(struct handover *handover, struct target target, size_t settled_before);

/* Adds the job's open question, if it still has one, even if that was delivered. */
int handover_add_question(struct handover *handover, job_id id);

/* Gives the notices to the receiver, records their delivery, and empties the handover. */
int handover_commit(struct handover *handover);

/* The two halves of a commit, for a receiver that says later whether the owner has the notices. */
int handover_write(struct handover *handover);
void handover_confirm(struct caller *caller, const struct notice_id *ids, size_t count);

/* Whether writing this notice of the handover's delivers it. */
bool handover_delivers(const struct handover *handover, const struct notice *notice);

/* Empties the handover and gives up its claims. */
void handover_clear(struct handover *handover);
void handover_free(struct handover *handover);

#endif
