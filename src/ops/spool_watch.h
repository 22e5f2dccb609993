/* Sleeping until the spool changes. If the runner dies meanwhile, the sleeper starts another. */
#ifndef OPS_SPOOL_WATCH_H
#define OPS_SPOOL_WATCH_H

#include "caller/caller.h"
#include "spool/journal.h"
#include "spool/lock_watch.h"

struct spool_watch {
	struct caller *caller;
	struct journal_reader journal;
	struct wakeup wakeup;
	struct lock_watch runner;

	/* These may be set before the first sleep. */
	job_id followed;   /* also wake when this job writes output */
	bool lends;	   /* inside a job: lend its slot and pause its watchdog while asleep */
	bool endings_only; /* wake only for that output and for what can end an attempt */
	int interrupt;	   /* a descriptor that makes the sleep fail when readable, or -1 */
	int also;	   /* a descriptor that only ends the sleep when readable, or -1 */

	bool interrupted; /* set when `interrupt` has made a sleep fail */
};

/* Open the watch before reading any job, so that no change is missed. See journal_open(). */
int spool_watch_open(struct spool_watch *watch, struct caller *caller, int64_t cursor);
void spool_watch_close(struct spool_watch *watch);

bool spool_watch_next(struct spool_watch *watch, struct journal_entry *entry);

/*
 * May return early, with nothing changed. Fails when `interrupt` is readable, or when no change can
 * come because the spool is gone or no runner can be started.
 */
int spool_watch_sleep(struct spool_watch *watch, msec deadline);

#endif
