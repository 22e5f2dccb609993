/* What the processes above the caller say about who it is, when its environment does not. */
#ifndef CALLER_ANCESTRY_H
#define CALLER_ANCESTRY_H

#include "base/memory.h"
#include "job/ids.h"
#include "spool/spool.h"

struct ancestry {
	job_id job;	   /* whose keeper, of this spool, is among them; or 0 */
	const char *owner; /* that of the nearest agent CLI; or NULL */
};

void ancestry_trace(struct ancestry *ancestry, const struct spool *spool, bool want_owner,
		    struct arena *arena);

#endif
