/* What is done for a job whose keeper has died. */
#ifndef KEEPER_RECOVER_H
#define KEEPER_RECOVER_H

#include <sys/types.h>

#include "job/job.h"
#include "spool/spool.h"

/* Ends the running attempt's tree, saves what it had printed, and settles the turn as lost. */
int recover_job(struct spool *spool, struct job *job, pid_t runner);

/*
 * Settles a job for which no keeper can be had, with `why` as its error. A running job's processes
 * are ended, but its output is not read. Does nothing if the job has a keeper.
 */
int recover_give_up(struct spool *spool, job_id id, pid_t runner, const char *why);

#endif
