/* A job as it stands now: its record, and what the rest of the spool adds to it. */
#ifndef SPOOL_LOAD_H
#define SPOOL_LOAD_H

#include "spool/record.h"

/* Sets `owner`, `keeperless` and the live progress of a job that has been loaded. */
void load_live_state(struct spool *spool, struct job *job);

/* record_load(), and then load_live_state(). */
enum spool_status load_job(struct job *job, struct spool *spool, job_id id, enum record_mode mode);

/*
 * Calls `visit` with each job in those directories, in order of id. Stops when `visit` returns
 * nonzero, and returns that. `visit` may keep the job by copying and zeroing it. A damaged record
 * is reported and skipped.
 */
int load_each(struct spool *spool, enum record_dir first, enum record_dir last,
	      int (*visit)(void *context, struct job *job), void *context);

/* load_each() for the jobs with these ids. */
int load_listed(struct spool *spool, const struct ids *ids,
		int (*visit)(void *context, struct job *job), void *context);

#endif
