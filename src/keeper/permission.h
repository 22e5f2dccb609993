/* Whether a permission that an agent asks for lies within its job's access. */
#ifndef KEEPER_PERMISSION_H
#define KEEPER_PERMISSION_H

#include "agent/protocol/inquiry.h"
#include "job/job.h"
#include "keeper/launch.h"

struct ruling {
	/* What to answer if nobody is asked. It points into the arena and the inquiry. */
	struct inquiry_answer answer;

	/* Whether the job's owner may overrule a refusal, and the access that this takes. */
	bool may_ask;
	enum access needs;
};

struct ruling permission_judge(const struct inquiry *inquiry, const struct launch *launch,
			       const struct spool *spool, const struct job *job,
			       struct arena *arena);

#endif
