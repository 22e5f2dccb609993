/* The turns that a waiter waits for, and how each stands. Their pushes are held back meanwhile. */
#ifndef DELIVERY_WAIT_SET_H
#define DELIVERY_WAIT_SET_H

#include "base/index.h"
#include "caller/scope.h"
#include "ops/spool_watch.h"

struct awaited {
	struct target target;
	size_t settled_before; /* how many of the job's turns had settled when it was added */
	bool owned;
	bool handed;

	bool settled;
	bool undelivered, suppressed;
	bool holds_push; /* one would go out, but for the waiter */
	msec ended_at;
	int exit_status;
};

/* Zeroed, but for the session. */
struct wait_set {
	struct caller *caller;
	struct awaited *items;
	size_t count, settled, pushes_held;
	struct index positions; /* by id and position */
	struct ids
		unread; /* jobs that have changed, and whose lock was held too long to read them */
	size_t inherited_checked; /* among the children of this many */
};

/* One that is there already is not added again. */
int wait_set_add(struct wait_set *set, struct target target);

/* Every unsettled or undelivered job that the caller reaches. */
int wait_set_add_all(struct wait_set *set);

/* Those that have passed up to the caller from jobs on the roster, all of which have settled. */
int wait_set_add_inherited(struct wait_set *set);

/* Reads the news, and the jobs that it bears on. Fails if one has been removed or damaged. */
int wait_set_update(struct wait_set *set, struct spool_watch *watch);

/* For one that has been handed over. */
void wait_set_release(struct wait_set *set, struct awaited *item);
void wait_set_free(struct wait_set *set);

#endif
