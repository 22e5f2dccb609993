/* The source of ids, and the commit point of a batch. */
#ifndef SPOOL_COUNTER_H
#define SPOOL_COUNTER_H

#include "job/ids.h"
#include "spool/spool.h"

struct counter {
	job_id next;
	job_id uncommitted; /* from this id up, records belong to an unfinished batch; or 0 */
	bool trusted; /* it was written since the machine last started, so no write to it is lost */
	int fd;
};

/* Reads it with no lock. */
struct counter counter_peek(const struct spool *spool);

/* Locks and reads it. */
enum spool_status counter_lock(struct counter *counter, const struct spool *spool);
int counter_write(const struct counter *counter, const struct spool *spool, bool sync);
void counter_unlock(struct counter *counter);

#endif
