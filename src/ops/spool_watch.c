#include "ops/spool_watch.h"

#include <errno.h>

#include "spool/runner_start.h"

int sleeper_open(struct sleeper *sleeper, struct session *session, int64_t cursor)
{
	*sleeper = (struct sleeper){
		.session = session, .bell.fd = -1, .runner = VIGIL_NONE, .interrupt = -1, .also = -1
	};
	return journal_open(&sleeper->journal, &session->spool, cursor);
}

void sleeper_close(struct sleeper *sleeper)
{
	int saved = errno;

	bell_close(&sleeper->bell, &sleeper->session->spool);
	journal_close(&sleeper->journal);
	vigil_end(&sleeper->runner);
	errno = saved;
}

bool sleeper_news(struct sleeper *sleeper, struct news *news)
{
	return journal_next(&sleeper->journal, &sleeper->session->spool, news);
}

/* Most calls never have to sleep, and are spared this. */
static int get_ready(struct sleeper *sleeper)
{
	struct spool *spool = &sleeper->session->spool;
	job_id inside = sleeper->session->inside.id;

	if (spool_check(spool) < 0 ||
	    bell_open(&sleeper->bell, spool, sleeper->followed, sleeper->drowsy) < 0)
		return -1;
	/* `errand watch` stops its session's clock for as long as this one holds LOCK_LEAD. */
	if (sleeper->lends && !inside && sleeper->session->owner)
		bell_ring_all(spool);
	if (!sleeper->lends || !inside)
		return 0;
	lock_share(spool, LOCK_LEND, inside);
	return journal_announce(spool, (struct news){ .kind = NEWS_LEND, .id = inside });
}

int sleeper_sleep(struct sleeper *sleeper, msec deadline)
{
	/* What changed before there was a bell has to be looked at first. */
	if (sleeper->bell.fd < 0)
		return get_ready(sleeper);
	if (summon_watch(&sleeper->session->spool, &sleeper->runner) < 0) {
		errno = EIO;
		return -1;
	}

	struct pollfd fds[] = { { sleeper->interrupt, POLLIN, 0 },
				{ sleeper->bell.fd, POLLIN, 0 },
				{ sleeper->runner.fd, POLLIN, 0 },
				{ sleeper->also, POLLIN, 0 } };

	clock_poll(fds, COUNT_OF(fds), clock_earlier(deadline, vigil_deadline(&sleeper->runner)));
	bell_drain(&sleeper->bell);
	if (!fds[0].revents)
		return 0;
	errno = EINTR;
	return error_set("interrupted");
}
