/* Whether a permission that an agent asks for lies within its job's access. */
#ifndef KEEPER_ACP_ACCESS_H
#define KEEPER_ACP_ACCESS_H

#include "agent/protocol/protocol.h"
#include "job/job.h"
#include "keeper/launch.h"

/* The answer's text is in `arena`, and its path in the permission. */
struct permission_answer acp_access_judge(const struct permission *permission,
					  const struct launch *launch, const struct spool *spool,
					  const struct job *job, struct arena *arena);

#endif
