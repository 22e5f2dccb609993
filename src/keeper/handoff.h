/* --fallback: what an agent is told when it takes a job over from another. */
#ifndef KEEPER_HANDOFF_H
#define KEEPER_HANDOFF_H

#include "base/buffer.h"
#include "job/job.h"
#include "spool/spool.h"

/* Whether the job's next attempt starts a session on a CLI that is not its first. */
bool handoff_is_due(const struct job *job);

/* Appends why the agents before it stopped, and the end of what they said and did. */
void handoff_describe(struct buffer *prompt, const struct spool *spool, const struct job *job);

#endif
