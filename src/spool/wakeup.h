/*
 * Waking those who sleep on the spool. A bell is a FIFO; ringing it says only "look again". Bells
 * are numbered and never removed: locks say which are in use, and what each is to ring for.
 */
#ifndef SPOOL_WAKEUP_H
#define SPOOL_WAKEUP_H

#include "job/ids.h"
#include "spool/spool.h"

struct bell {
	int fd;
	int64_t number; /* 0 for the runner's */
	job_id followed;
};

int bell_open_runners(struct bell *bell, const struct spool *spool);

/*
 * It also rings for the output of job `followed`, unless that is 0. One that is `drowsy` does not
 * ring for minor news. A process has one at a time, and never rings its own.
 */
int bell_open(struct bell *bell, const struct spool *spool, job_id followed, bool drowsy);

void bell_drain(const struct bell *bell);
void bell_close(struct bell *bell, const struct spool *spool);

void bell_ring_all(const struct spool *spool);
void bell_ring_minor(const struct spool *spool);
void bell_ring_followers(const struct spool *spool, job_id id);

#endif
