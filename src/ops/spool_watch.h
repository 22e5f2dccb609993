/* Sleeping until the spool changes, and seeing to it that there is a runner to change it. */
#ifndef OPS_SPOOL_WATCH_H
#define OPS_SPOOL_WATCH_H

#include "caller/caller.h"
#include "spool/journal.h"
#include "spool/lock.h"

struct sleeper {
	struct session *session;
	struct journal_reader journal;
	struct bell bell;
	struct vigil runner;

	/* These may be set before the first sleep. */
	job_id followed; /* wake for its output too */
	bool lends;	 /* a job that sleeps so lends its slot, and its watchdog stands still */
	bool drowsy;	 /* wake only for what can end an attempt, or for that output */
	int interrupt;	 /* a descriptor that ends the sleep when readable, or -1 */
	int also;	 /* another */
};

/* Open it before looking at anything: no change after this is missed. See journal_open(). */
int sleeper_open(struct sleeper *sleeper, struct session *session, int64_t cursor);
void sleeper_close(struct sleeper *sleeper);

bool sleeper_news(struct sleeper *sleeper, struct news *news);

/*
 * May return at once, or with nothing changed. Fails with EINTR once `interrupt` is readable, and
 * otherwise if nothing will ever change.
 */
int sleeper_sleep(struct sleeper *sleeper, msec deadline);

#endif
