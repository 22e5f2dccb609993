/*
 * The keepers that this runner has forked. A fork costs more than all the rest of a short job, and
 * more still with a long queue in memory; so a keeper that has finished is kept for the next job.
 */
#ifndef RUNNER_KEEPER_POOL_H
#define RUNNER_KEEPER_POOL_H

#include <sys/types.h>

#include "job/ids.h"
#include "spool/spool.h"

struct pooled_keeper {
	pid_t pid;
	int line; /* see keeper_serve(); -1 once it is to get no further job */
	bool busy;
};

/* A zeroed crew is empty. */
struct keeper_pool {
	struct pooled_keeper *keepers;
	size_t count;
};

/* Gives the job to a spare keeper or a new one, and returns its pid; or -1. */
pid_t keeper_pool_assign(struct keeper_pool *pool, struct spool *spool, job_id id);

/* For one whose line is readable. Returns whether it has said that it has finished its job. */
bool keeper_pool_read(struct pooled_keeper *keeper);

/* Lets all but that many of the spare ones go. */
void keeper_pool_trim(struct keeper_pool *pool, size_t spares);

/* Lets all of them go, the busy ones when they have finished. */
void keeper_pool_dismiss(struct keeper_pool *pool);

/* Takes note of a child's end, if it was one of them. */
void keeper_pool_reaped(struct keeper_pool *pool, pid_t pid);

#endif
