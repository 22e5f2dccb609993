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

struct listing {
	enum extent extent;

	/*
	 * Called for each of the caller's jobs, in order of id. To keep the job, copy the struct
	 * and zero the original.
	 */
	int (*visit)(void *context, struct job *job);

	/* Called for each unsettled job of another owner. May be NULL. */
	int (*visit_other)(void *context, struct job *job);
	void *context;

	size_t others; /* set by listing_run(): how many unsettled jobs other owners have */
};

int listing_run(struct listing *listing, struct caller *caller);

/* The caller's latest jobs, oldest first, collected ones too. The caller frees the array. */
int listing_history(struct caller *caller, struct summary **summaries, size_t *count,
		    struct arena *arena);

#endif
