/* Sleeping until the spool changes, and seeing to it that there is a runner to change it. */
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
	job_id followed;   /* wake for its output too */
	bool lends;	   /* a job that sleeps so lends its slot, and its watchdog stands still */
	bool endings_only; /* wake only for what can end an attempt, or for that output */
	int interrupt;	   /* a descriptor that ends the sleep when readable, or -1 */
	int also;	   /* another */

	bool interrupted; /* set when `interrupt` has made a sleep fail */
};

/* Open it before looking at anything: no change after this is missed. See journal_open(). */
int spool_watch_open(struct spool_watch *watch, struct caller *caller, int64_t cursor);
void spool_watch_close(struct spool_watch *watch);

bool spool_watch_next(struct spool_watch *watch, struct journal_entry *entry);

/*
 * May return at once, or with nothing changed. Fails once `interrupt` is readable, and
 * otherwise if nothing will ever change.
 */
int spool_watch_sleep(struct spool_watch *watch, msec deadline);

#endif
