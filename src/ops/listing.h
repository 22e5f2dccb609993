/* Listing jobs. This delivers no notice and needs no runner. */
#ifndef OPS_LISTING_H
#define OPS_LISTING_H

#include "caller/scope.h"
#include "job/notice.h"

enum {
	LISTING_LATEST = 20
};

enum extent {
	EXTENT_OPEN,   /* unsettled or undelivered */
	EXTENT_RECENT, /* those, and the latest LISTING_LATEST */
	EXTENT_ALL
};

/* Which jobs were asked for. Zeroed, it lets every job through. */
struct listing_filter {
	bool by_id, by_state;
	struct ids ids; /* sorted */
	bool states[STATE_COUNT];
};

/* These narrow a filter: to the jobs that ids or names stand for, and to the named states. */
int listing_filter_jobs(struct listing_filter *filter, struct caller *caller,
			const struct list *operands);
int listing_filter_states(struct listing_filter *filter, const struct list *names);
void listing_filter_free(struct listing_filter *filter);

struct listing {
	enum extent extent;		     /* ignored if the filter has ids or states */
	const struct listing_filter *filter; /* may be NULL */

	/*
	 * Called for each of the caller's jobs, in order of id. To keep the job, copy the struct
	 * and zero the original.
	 */
	int (*visit)(void *context, struct job *job);

	/* Called for each unsettled job of another owner. May be NULL. */
	int (*visit_other)(void *context, struct job *job);
	void *context;
	bool counts_older;

	/* Set by listing_run(). */
	size_t others;		/* how many unsettled jobs other owners have */
	size_t in_other_states; /* how many of the caller's jobs were seen and not let through */
	size_t older;		/* with `counts_older`: how many EXTENT_RECENT left out */
	bool older_is_minimum;	/* there may be more than that */
};

int listing_run(struct listing *listing, struct caller *caller);

/* The caller's latest jobs, oldest first, collected ones too. The caller frees the array. */
int listing_history(struct caller *caller, struct summary **summaries, size_t *count,
		    struct arena *arena);

#endif
