/* Looking at many jobs. None of this consumes a notice, or needs a runner. */
#ifndef OPS_LISTING_H
#define OPS_LISTING_H

#include "caller/scope.h"
#include "job/notice.h"

enum {
	LISTING_LATEST = 20
};

enum extent {
	EXTENT_OPEN,   /* unsettled or undelivered */
	EXTENT_RECENT, /* and the latest few */
	EXTENT_ALL
};

struct listing {
	enum extent extent;

	/* For each job that the caller lists, in order of id. It may take the job by zeroing it. */
	int (*visit)(void *context, struct job *job);

	/* Likewise for other owners' unsettled jobs; or NULL. */
	int (*visit_other)(void *context, struct job *job);
	void *context;

	size_t others; /* set: how many of those there are */
};

int listing_run(struct listing *listing, struct caller *caller);

/* The caller's latest jobs, oldest first, collected ones too. The caller frees the array. */
int listing_history(struct caller *caller, struct summary **summaries, size_t *count,
		    struct arena *arena);

#endif
