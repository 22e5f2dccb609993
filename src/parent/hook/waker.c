#include "parent/hook/waker.h"

#include <errno.h>

#include "base/file.h"
#include "ops/spool_watch.h"
#include "os/process.h"
#include "parent/hook/reply.h"
#include "parent/presence.h"
#include "spool/owner.h"

struct waker {
	struct session *session;
	struct sleeper sleeper;
	struct vigil waiter;
	int host;
};

static bool has_left(void *context)
{
	struct waker *waker = context;
	struct owner owner;
	bool closed = owner_load(&owner, &waker->session->spool, waker->session->owner) == 0 &&
		      owner.closed;

	owner_free(&owner);
	return closed || poll(&(struct pollfd){ waker->host, POLLIN, 0 }, 1, 0) > 0;
}

static bool heard_something(struct waker *waker)
{
	struct news news;
	bool heard = false;

	while (sleeper_news(&waker->sleeper, &news))
		heard = heard || (news.kind != NEWS_REPORT && news.kind != NEWS_HOLD);
	return heard;
}

/* A waker that was turned away just now may have come for work that this one has not seen. */
static int is_still_needed(struct session *session)
{
	int expects = presence_expects(session);

	if (expects)
		return expects;
	lock_drop(&session->spool, LOCK_WAKER, lock_key(session->owner));
	expects = presence_expects(session);
	return expects > 0 ? lock_take(&session->spool, LOCK_WAKER, lock_key(session->owner))
			   : expects;
}

static int sleep_until_news(struct waker *waker)
{
	waker->sleeper.also = waker->waiter.fd;
	do {
		if (sleeper_sleep(&waker->sleeper, vigil_deadline(&waker->waiter)) < 0)
			return errno == EINTR ? 0 : -1;
	} while (!heard_something(waker) && !waker->waiter.held);
	return 0;
}

static int wait_and_tell(struct waker *waker)
{
	struct session *session = waker->session;
	struct hookreply reply = {
		.session = session, .manner = MANNER_WAKE, .has_left = has_left, .context = waker
	};

	while (!has_left(waker)) {
		/* What the session is itself waiting for must reach it there, and only there. */
		if (!vigil_keep(&waker->waiter, &session->spool, LOCK_LEAD,
				lock_key(session->owner)) &&
		    hookreply_send(&reply) < 0)
			return -1;
		if (reply.told)
			return 1;

		int needed = is_still_needed(session);

		if (needed <= 0)
			return needed;
		if (sleep_until_news(waker) < 0)
			return -1;
	}
	return 0;
}

int waker_run(struct session *session, pid_t host)
{
	struct waker waker = { .session = session, .waiter = VIGIL_NONE };

	if (!lock_take(&session->spool, LOCK_WAKER, lock_key(session->owner)))
		return 0;

	int status = sleeper_open(&waker.sleeper, session, JOURNAL_END);

	waker.sleeper.interrupt = waker.host = process_open(host);
	if (status == 0)
		status = wait_and_tell(&waker);
	file_close(&waker.host);
	vigil_end(&waker.waiter);
	sleeper_close(&waker.sleeper);
	return status;
}
