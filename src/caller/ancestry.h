/* What the processes above the caller say about who it is, when its environment does not. */
#ifndef CALLER_ANCESTRY_H
#define CALLER_ANCESTRY_H

#include "base/memory.h"
#include "job/ids.h"
#include "spool/spool.h"

struct ancestry {
	job_id job;	   /* the job of this spool whose keeper is an ancestor; or 0 */
	const char *owner; /* the owner that the nearest agent CLI stands for; or NULL */
};

void ancestry_trace(struct ancestry *ancestry, const struct spool *spool, bool want_owner,
		    struct arena *arena);

#endif
