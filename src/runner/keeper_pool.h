/*
 * The keepers that this runner has forked. A fork costs more than all the rest of a short job, and
 * more still with a long queue in memory; so a keeper that has finished is kept for the next job.
 */
#ifndef RUNNER_KEEPER_POOL_H
#define RUNNER_KEEPER_POOL_H

#include <sys/types.h>

#include "job/ids.h"
#include "spool/spool.h"

struct hand {
	pid_t pid;
	int line; /* see keeper_serve(); -1 once it is to get no further job */
	bool busy;
};

/* A zeroed crew is empty. */
struct crew {
	struct hand *hands;
	size_t count;
};

/* Gives the job to a spare keeper or a new one, and returns its pid; or -1. */
pid_t crew_assign(struct crew *crew, struct spool *spool, job_id id);

/* For one whose line is readable. Returns whether it has said that it has finished its job. */
bool crew_hear(struct hand *hand);

/* Lets all but that many of the spare ones go. */
void crew_trim(struct crew *crew, size_t spares);

/* Lets all of them go, the busy ones when they have finished. */
void crew_dismiss(struct crew *crew);

/* Takes note of a child's end, if it was one of them. */
void crew_reaped(struct crew *crew, pid_t pid);

#endif
