/* Finding out why a spool makes no progress. Each check fails with the cause and its remedy. */
#ifndef OPS_STUCK_H
#define OPS_STUCK_H

#include "job/ids.h"
#include "spool/spool.h"

enum {
	STUCK_TIME = 3 * SECOND /* a lock or a runner that takes longer than this counts as stuck */
};

/* Whether a job that is submitted now could start. The spool must have a `lock_timeout`. */
int stuck_check_spool(struct spool *spool);

/* Fails if the job's record stays locked. The spool must have a `lock_timeout`. */
int stuck_check_record(struct spool *spool, job_id id);

/* Fails if the job's keeper has been stopped by a signal. */
int stuck_check_keeper(const struct spool *spool, job_id id);

#endif
