/* The file that holds the next job id. Writing it is also what commits a batch. */
#ifndef SPOOL_COUNTER_H
#define SPOOL_COUNTER_H

#include "job/ids.h"
#include "spool/spool.h"

struct counter {
	job_id next;
	job_id uncommitted; /* from this id up, records belong to an unfinished batch; or 0 */
	bool trusted;	    /* written since the last boot, so no write to it can have been lost */
	int fd;
};

/* Reads the counter without locking it. */
struct counter counter_peek(const struct spool *spool);

/* Locks the counter and reads it. */
enum spool_status counter_lock(struct counter *counter, const struct spool *spool);
int counter_write(const struct counter *counter, const struct spool *spool, bool sync);
void counter_unlock(struct counter *counter);

#endif
