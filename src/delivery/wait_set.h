/* The turns that a waiter waits for, and how each stands. Their pushes are held back meanwhile. */
#ifndef DELIVERY_WAIT_SET_H
#define DELIVERY_WAIT_SET_H

#include "base/index.h"
#include "caller/scope.h"
#include "job/notice.h"
#include "ops/spool_watch.h"

struct awaited {
	struct target target;
	size_t settled_before; /* how many of the job's turns had settled when it was added */
	bool owned;	       /* its notices go to the caller */
	bool handed;	       /* it has been added to a handover */

	bool settled;
	bool asking;	/* the turn has an open question for the caller */
	bool dependent; /* the turn was last seen queued, and comes after other jobs */
	bool undelivered, suppressed;
	bool holds_push; /* the notice would be pushed if there were no waiter */
	bool on_its_way; /* the process that wakes the owner has claimed the notice */
	enum urgency urgency;
	msec ended_at;
	int exit_status;
};

/* How the turns of a set stand together. */
struct wait_tally {
	size_t failed, cancelled, running;
	int64_t cost;
	msec time_left; /* judged by the turns that have completed; 0 if there is no telling */
};

/* Set `caller`, and zero the rest. */
struct wait_set {
	struct caller *caller;
	struct awaited *items;
	size_t count, settled, asking, pushes_held;
	struct wait_tally tally; /* of the settled turns */
	size_t completed;
	msec completed_time;	  /* the sum of how long those ran */
	struct index positions;	  /* by id and position */
	struct ids unread;	  /* jobs that have changed and have yet to be read again */
	struct ids askers;	  /* jobs outside the set whose open questions hold up jobs in it */
	size_t inherited_checked; /* how many items have had their children looked for */
};

/* Adds the target, unless the set has it already. */
int wait_set_add(struct wait_set *set, struct target target);

/* Adds every unsettled or undelivered job that the caller reaches. */
int wait_set_add_all(struct wait_set *set);

/* Once every job in the set has settled, adds their children that have passed to the caller. */
int wait_set_add_inherited(struct wait_set *set);

/* Reads again the jobs that the journal names. Fails if one has been removed or damaged. */
int wait_set_update(struct wait_set *set, struct spool_watch *watch);

/* Reads the running jobs, for what they have spent and how long they have run. */
struct wait_tally wait_set_tally(struct wait_set *set);

/* Gives up the hold on an item that has been handed over. */
void wait_set_release(struct wait_set *set, struct awaited *item);
void wait_set_free(struct wait_set *set);

#endif
