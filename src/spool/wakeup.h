/*
 * Waking the processes that sleep until the spool changes. Each sleeper reads a FIFO in bells/, and
 * a byte there means only "look again". The FIFOs are numbered and never removed: locks say which
 * are in use, and what each one is to be woken for.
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
 * Takes a free FIFO. It is woken for journal entries, or with `endings_only` just for those that
 * can end an attempt or concern a question. It is also woken for the output of job `followed`,
 * unless that is 0. A process has one FIFO at a time, and never wakes itself.
 */
int wakeup_open(struct wakeup *wakeup, const struct spool *spool, job_id followed,
		bool endings_only);

void wakeup_drain(const struct wakeup *wakeup);
void wakeup_close(struct wakeup *wakeup, const struct spool *spool);

void wakeup_all(const struct spool *spool);

/* Wakes every sleeper except those with `endings_only`. */
void wakeup_for_minor(const struct spool *spool);

/* Wakes the sleepers that follow the job's output. */
void wakeup_followers(const struct spool *spool, job_id id);

/*
 * Whether the runner's FIFO has no reader. A FIFO joins only processes of one kernel, so this is
 * also true of a runner on another host.
 */
bool wakeup_runner_is_absent(const struct spool *spool);

/* Wakes the runner, and returns whether it has emptied its FIFO by the deadline. */
bool wakeup_runner_answers(const struct spool *spool, msec deadline);

/* Wakes the runner even from one of its keepers, for which the functions above leave it asleep. */
void wakeup_runner(const struct spool *spool);

#endif
