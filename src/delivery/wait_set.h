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
struct roster {
	struct session *session;
	struct awaited *items;
	size_t count, settled, pushes_held;
	struct index positions; /* by id and position */
	struct ids
		unread; /* jobs that have changed, and whose lock was held too long to read them */
	size_t heirs_sought; /* among the children of this many */
};

/* One that is there already is not added again. */
int roster_add(struct roster *roster, struct target target);

/* Every unsettled or undelivered job that the caller reaches. */
int roster_add_all(struct roster *roster);

/* Those that have passed up to the caller from jobs on the roster, all of which have settled. */
int roster_add_heirs(struct roster *roster);

/* Reads the news, and the jobs that it bears on. Fails if one has been removed or damaged. */
int roster_update(struct roster *roster, struct sleeper *sleeper);

/* For one that has been handed over. */
void roster_release(struct roster *roster, struct awaited *item);
void roster_free(struct roster *roster);

#endif
