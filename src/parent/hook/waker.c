#include "parent/hook/waker.h"

#include "base/file.h"
#include "ops/spool_watch.h"
#include "os/process.h"
#include "parent/hook/reply.h"
#include "parent/presence.h"
#include "spool/owner.h"
#include "spool/role.h"

struct waker {
	struct caller *caller;
	struct spool_watch watch;
	struct lock_watch waiter;
	int cli;
};

static bool has_left(void *context)
{
	struct waker *waker = context;
	struct owner owner;
	bool closed = owner_load(&owner, &waker->caller->spool, waker->caller->owner) == 0 &&
		      owner.closed;

	owner_free(&owner);
	return closed || poll(&(struct pollfd){ waker->cli, POLLIN, 0 }, 1, 0) > 0;
}

static bool heard_something(struct waker *waker)
{
	struct journal_entry entry;
	bool heard = false;

	while (spool_watch_next(&waker->watch, &entry))
		heard = heard || (entry.kind != JOURNAL_REPORT && entry.kind != JOURNAL_HOLD);
	return heard;
}

/* A waker that was turned away just now may have come for work that this one has not seen. */
static int is_still_needed(struct caller *caller)
{
	int expects = presence_expects(caller);

	if (expects)
		return expects;
	role_drop_waker(&caller->spool, caller->owner);
	expects = presence_expects(caller);
	return expects > 0 ? role_take_waker(&caller->spool, caller->owner) : expects;
}

static int sleep_until_change(struct waker *waker)
{
	waker->watch.also = waker->waiter.fd;
	do {
		if (spool_watch_sleep(&waker->watch, lock_watch_deadline(&waker->waiter)) < 0)
			return waker->watch.interrupted ? 0 : -1;
	} while (!heard_something(waker) && !waker->waiter.held);
	return 0;
}

static int wait_and_tell(struct waker *waker)
{
	struct caller *caller = waker->caller;
	struct hook_reply reply = {
		.caller = caller, .kind = REPLY_WAKE, .has_left = has_left, .context = waker
	};

	while (!has_left(waker)) {
		/* What the session is itself waiting for must reach it there, and only there. */
		if (!role_watch_owner_wait(&waker->waiter, &caller->spool, caller->owner) &&
		    hook_reply_send(&reply) < 0)
			return -1;
		if (reply.told)
			return 1;

		int needed = is_still_needed(caller);

		if (needed <= 0)
			return needed;
		if (sleep_until_change(waker) < 0)
			return -1;
	}
	return 0;
}

int waker_run(struct caller *caller, pid_t cli)
{
	struct waker waker = { .caller = caller, .waiter = LOCK_WATCH_NONE };

	if (!role_take_waker(&caller->spool, caller->owner))
		return 0;

	int status = spool_watch_open(&waker.watch, caller, JOURNAL_END);

	waker.watch.interrupt = waker.cli = process_open(cli);
	if (status == 0)
		status = wait_and_tell(&waker);
	file_close(&waker.cli);
	lock_watch_end(&waker.waiter);
	spool_watch_close(&waker.watch);
	return status;
}
