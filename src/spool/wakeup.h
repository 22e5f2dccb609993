/*
 * Waking those who sleep on the spool. A bell is a FIFO; ringing it says only "look again". Bells
 * are numbered and never removed: locks say which are in use, and what each is to ring for.
 */
#ifndef SPOOL_WAKEUP_H
#define SPOOL_WAKEUP_H

#include "job/ids.h"
#include "spool/spool.h"

struct wakeup {
	int fd;
	int64_t number; /* 0 for the runner's */
	job_id followed;
};

int wakeup_open_for_runner(struct wakeup *wakeup, const struct spool *spool);

/*
 * It also rings for the output of job `followed`, unless that is 0. One that is `drowsy` does not
 * ring for minor news. A process has one at a time, and never rings its own.
 */
int wakeup_open(struct wakeup *wakeup, const struct spool *spool, job_id followed,
		bool endings_only);

void wakeup_drain(const struct wakeup *wakeup);
void wakeup_close(struct wakeup *wakeup, const struct spool *spool);

void wakeup_all(const struct spool *spool);
void wakeup_for_minor(const struct spool *spool);
void wakeup_followers(const struct spool *spool, job_id id);

#endif
