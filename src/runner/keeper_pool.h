/*
 * The keepers that this runner has forked. A fork is a large part of what a short job costs, so a
 * keeper that has finished is kept for the next job.
 */
#ifndef RUNNER_KEEPER_POOL_H
#define RUNNER_KEEPER_POOL_H

#include <sys/types.h>

#include "job/ids.h"
#include "spool/spool.h"

struct pooled_keeper {
	pid_t pid;
	int socket; /* see keeper_serve(); -1 if it is to get no further job */
	bool busy;
};

/* A zeroed pool is empty. */
struct keeper_pool {
	struct pooled_keeper *keepers;
	size_t count;
};

/* Gives the job to a spare keeper or a new one, and returns its pid; or -1. */
pid_t keeper_pool_assign(struct keeper_pool *pool, struct spool *spool, job_id id);

/* Call when the keeper's socket is readable. Returns whether it reported its job as finished. */
bool keeper_pool_read(struct pooled_keeper *keeper);

/* Tells idle keepers to exit, until at most `spares` are left. */
void keeper_pool_trim(struct keeper_pool *pool, size_t spares);

/* Tells every keeper to exit. A busy one finishes its job first. */
void keeper_pool_dismiss(struct keeper_pool *pool);

/* Forgets the keeper with that pid, if there is one. Call it for each child that is reaped. */
void keeper_pool_reaped(struct keeper_pool *pool, pid_t pid);

#endif
