/* Finding the jobs that a retry starts again, and the new turn of each. */
#ifndef OPS_RETRY_H
#define OPS_RETRY_H

#include "ops/steer.h"

struct retry {
	struct steering *turns; /* in order of id, so each comes after its dependencies */
	size_t count;
};

/*
 * Takes ids and names, and plans a turn like `asked` for each that settled without completing. The
 * jobs that did not run for want of those get a turn too, but keep their own options.
 */
int retry_plan(struct retry *retry, const struct steering *asked, struct caller *caller,
	       const struct list *jobs);
void retry_free(struct retry *retry);

#endif
