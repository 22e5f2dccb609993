#include "ops/spool_watch.h"

#include "spool/role.h"
#include "spool/runner_start.h"

int spool_watch_open(struct spool_watch *watch, struct caller *caller, int64_t cursor)
{
	*watch = (struct spool_watch){ .caller = caller,
				       .wakeup.fd = -1,
				       .runner = LOCK_WATCH_NONE,
				       .interrupt = -1,
				       .also = -1 };
	return journal_open(&watch->journal, &caller->spool, cursor);
}

void spool_watch_close(struct spool_watch *watch)
{
	wakeup_close(&watch->wakeup, &watch->caller->spool);
	journal_close(&watch->journal);
	lock_watch_end(&watch->runner);
}

bool spool_watch_next(struct spool_watch *watch, struct journal_entry *entry)
{
	return journal_next(&watch->journal, &watch->caller->spool, entry);
}

/*
 * Sets up the wakeup FIFO. This is put off until the first sleep, which most commands never reach.
 */
static int prepare_to_sleep(struct spool_watch *watch)
{
	struct spool *spool = &watch->caller->spool;
	job_id inside = watch->caller->inside.id;

	if (spool_check(spool) < 0 ||
	    wakeup_open(&watch->wakeup, spool, watch->followed, watch->endings_only) < 0)
		return -1;
	/* Tell `errand watch`, which stops its watchdog while the owner is in a wait. */
	if (watch->lends && !inside && watch->caller->owner)
		wakeup_all(spool);
	if (!watch->lends || !inside)
		return 0;
	return role_lend_slot(spool, inside);
}

int spool_watch_sleep(struct spool_watch *watch, msec deadline)
{
	/*
	 * Nothing wakes us for a change made before the FIFO existed, so return for another look.
	 */
	if (watch->wakeup.fd < 0)
		return prepare_to_sleep(watch);
	if (runner_watch(&watch->caller->spool, &watch->runner) < 0)
		return -1;

	struct pollfd fds[] = { { watch->interrupt, POLLIN, 0 },
				{ watch->wakeup.fd, POLLIN, 0 },
				{ watch->runner.fd, POLLIN, 0 },
				{ watch->also, POLLIN, 0 } };

	clock_poll(fds, COUNT_OF(fds),
		   clock_earlier(deadline, lock_watch_deadline(&watch->runner)));
	wakeup_drain(&watch->wakeup);
	if (!fds[0].revents)
		return 0;
	watch->interrupted = true;
	return error_set("interrupted");
}
