#include "delivery/wait.h"

#include <errno.h>
#include <stdlib.h>

#include "delivery/wait_set.h"
#include "os/sweep.h"

enum {
	/* Beyond a push's own timeout, for its tree to be ended and that recorded. */
	CLAIM_MARGIN = 3 * SECOND
};

struct waiting {
	struct wait *wait;
	struct session *session;
	struct sleeper sleeper;
	struct roster roster;
	struct bundle bundle;
	size_t next; /* all before it have been handed over */

	struct vigil claimant;
	msec claim_deadline; /* 0 unless another's claim is in the way */
	msec renew_at;
};

/* If someone else is handing it over, only the end of that tells whether it is news. */
static bool claim(struct waiting *waiting, const struct awaited *item)
{
	struct spool *spool = &waiting->session->spool;

	/* A notify command would be waiting for the claim of its own courier. */
	if (!item->owned || !item->undelivered || getenv(SWEEP_PUSH_TOKEN))
		return true;
	while (!bundle_claim(&waiting->bundle, item->target.id)) {
		if (spool->unwritable)
			return true;
		if (!vigil_keep(&waiting->claimant, spool, LOCK_CLAIM, item->target.id))
			continue;
		if (!waiting->claim_deadline)
			waiting->claim_deadline =
				clock_steady() + spool->settings->delivery.timeout + CLAIM_MARGIN;
		return clock_steady() >= waiting->claim_deadline;
	}
	return true;
}

static int add(struct waiting *waiting, struct awaited *item)
{
	struct target target = item->target;

	/* With `any`, one that another has collected meanwhile is not the first to settle. */
	if (waiting->wait->any && item->owned && !item->suppressed)
		target.turn = target.pinned ? target.turn : 0;

	size_t before = waiting->bundle.count;
	int status = bundle_add(&waiting->bundle, target,
				waiting->wait->fresh ? 0 : item->settled_before);

	item->handed = true;
	if (!waiting->wait->exit_status && waiting->bundle.count > before)
		waiting->wait->exit_status = item->exit_status;
	return status;
}

static int hand_over(struct waiting *waiting)
{
	vigil_end(&waiting->claimant);
	waiting->claim_deadline = 0;
	return bundle_hand_over(&waiting->bundle);
}

/* Each of these returns 1 when the wait is over. */
static int hand_in_order(struct waiting *waiting)
{
	struct roster *roster = &waiting->roster;

	for (; waiting->next < roster->count; waiting->next++) {
		struct awaited *item = &roster->items[waiting->next];

		if (!item->settled || !claim(waiting, item))
			return 0;
		if (add(waiting, item) < 0 || hand_over(waiting) < 0)
			return -1;
		roster_release(roster, item);
	}
	return 1;
}

static int hand_together(struct waiting *waiting)
{
	struct roster *roster = &waiting->roster;

	if (roster->settled < roster->count)
		return 0;
	for (size_t i = 0; i < roster->count; i++) {
		/* All or none, or two waiters could each hold what the other needs. */
		if (!claim(waiting, &roster->items[i])) {
			bundle_clear(&waiting->bundle);
			return 0;
		}
	}
	for (size_t i = 0; i < roster->count; i++)
		if (add(waiting, &roster->items[i]) < 0)
			return -1;
	return hand_over(waiting) < 0 ? -1 : 1;
}

static struct awaited *first_to_settle(struct roster *roster, bool *any_left)
{
	struct awaited *first = NULL;

	*any_left = false;
	for (size_t i = 0; i < roster->count; i++) {
		struct awaited *item = &roster->items[i];

		if (item->handed ||
		    (item->settled_before >= item->target.turn && !item->undelivered))
			continue;
		*any_left = true;
		if (item->settled && (!first || item->ended_at < first->ended_at))
			first = item;
	}
	return first;
}

static int hand_first(struct waiting *waiting)
{
	bool any_left;

	for (struct awaited *item; (item = first_to_settle(&waiting->roster, &any_left));) {
		if (!claim(waiting, item))
			return 0;
		if (add(waiting, item) < 0)
			return -1;
		if (waiting->bundle.count)
			return hand_over(waiting) < 0 ? -1 : 1;
		bundle_clear(&waiting->bundle);
	}
	if (any_left)
		return 0;
	waiting->wait->result = WAIT_NOTHING;
	return hand_over(waiting) < 0 ? -1 : 1;
}

/* What has settled is not kept from the caller because something before it has not. */
static int hand_what_there_is(struct waiting *waiting)
{
	waiting->wait->result = WAIT_TIMED_OUT;
	for (size_t i = waiting->next; i < waiting->roster.count && !waiting->wait->any; i++) {
		struct awaited *item = &waiting->roster.items[i];

		if (!item->settled || !claim(waiting, item))
			continue;
		if (add(waiting, item) < 0 ||
		    (!waiting->wait->receiver.together && hand_over(waiting) < 0))
			return -1;
	}
	return hand_over(waiting) < 0 ? -1 : 1;
}

static int hand_what_is_ready(struct waiting *waiting)
{
	struct wait *wait = waiting->wait;
	struct roster *roster = &waiting->roster;

	if (roster_update(roster, &waiting->sleeper) < 0)
		return -1;
	if (!wait->count && !wait->any && roster->settled == roster->count &&
	    roster_add_heirs(roster) < 0)
		return -1;

	int over = wait->any		     ? hand_first(waiting)
		   : wait->receiver.together ? hand_together(waiting)
					     : hand_in_order(waiting);

	return over == 0 && clock_steady() >= wait->deadline ? hand_what_there_is(waiting) : over;
}

/*
 * The runner gives a waiter [delivery] timeout to write a result. One that is only waiting its turn
 * says so in time, which a stopped or blocked one cannot.
 */
static msec renew_holds(struct waiting *waiting, msec now)
{
	struct spool *spool = &waiting->session->spool;
	msec period = spool->settings->delivery.timeout / 3 + 1;

	if (waiting->roster.pushes_held == 0) {
		waiting->renew_at = 0;
		return NEVER;
	}
	for (size_t i = waiting->next;
	     i < waiting->roster.count && waiting->renew_at && now >= waiting->renew_at; i++)
		if (waiting->roster.items[i].holds_push)
			journal_announce(spool,
					 (struct news){ .kind = NEWS_HOLD,
							.id = waiting->roster.items[i].target.id });
	if (now >= waiting->renew_at)
		waiting->renew_at = now + period;
	return waiting->renew_at;
}

static int rest(struct waiting *waiting)
{
	struct wait *wait = waiting->wait;
	msec now = clock_steady(),
	     deadline = clock_earlier(wait->deadline, renew_holds(waiting, now));

	if (wait->tick)
		deadline = clock_earlier(deadline,
					 wait->tick(wait->receiver.context, waiting->roster.settled,
						    waiting->roster.count));
	if (waiting->claim_deadline)
		deadline =
			clock_earlier(deadline, clock_earlier(waiting->claim_deadline,
							      vigil_deadline(&waiting->claimant)));
	if (waiting->roster.unread.count)
		deadline = now;
	waiting->sleeper.also = waiting->claimant.fd;

	int status = sleeper_sleep(&waiting->sleeper, deadline);

	vigil_end(&waiting->claimant);
	return status;
}

int wait_run(struct wait *wait, struct session *session)
{
	struct waiting waiting = { .wait = wait,
				   .session = session,
				   .roster.session = session,
				   .bundle = { .session = session, .receiver = &wait->receiver },
				   .claimant = VIGIL_NONE };
	int status = sleeper_open(&waiting.sleeper, session, JOURNAL_END);

	wait->result = WAIT_DONE;
	wait->exit_status = 0;
	waiting.sleeper.lends = waiting.sleeper.drowsy = true;
	waiting.sleeper.interrupt = wait->interrupt;
	lock_share(&session->spool, LOCK_LEAD, lock_key(session->owner));
	if (status == 0 && wait->count == 0)
		status = roster_add_all(&waiting.roster);
	for (size_t i = 0; i < wait->count && status == 0; i++)
		status = roster_add(&waiting.roster, wait->targets[i]);
	while (status == 0 && (status = hand_what_is_ready(&waiting)) == 0)
		status = rest(&waiting);

	vigil_end(&waiting.claimant);
	bundle_free(&waiting.bundle);
	roster_free(&waiting.roster);
	sleeper_close(&waiting.sleeper);
	return status < 0 ? -1 : 0;
}
