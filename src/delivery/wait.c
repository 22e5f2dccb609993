#include "delivery/wait.h"

#include <stdlib.h>

#include "os/sweep.h"
#include "spool/role.h"

enum {
	/* The time to end a push that has timed out, and to record its failure. */
	CLAIM_MARGIN = 3 * SECOND,

	/* A plugin may keep its claim until the command that is waiting here has returned. */
	WAKER_MARGIN = SECOND
};

struct waiting {
	struct wait *wait;
	struct caller *caller;
	struct spool_watch watch;
	struct wait_set set;
	struct handover handover;
	size_t next; /* the items before this one have been handed over */

	struct lock_watch claimant;
	msec claim_deadline; /* 0 unless another's claim is in the way */
	msec renew_at;
};

static bool claimant_is_waker(struct waiting *waiting)
{
	struct caller *caller = waiting->caller;
	pid_t waker;

	return role_has_waker(&caller->spool, caller->owner, &waker) && waker &&
	       waker == waiting->claimant.pid;
}

/*
 * Returns whether the item can be handed over now. While another process is handing it over, this
 * one waits: only that process's outcome tells whether the notice is still undelivered.
 */
static bool claim(struct waiting *waiting, struct awaited *item)
{
	struct spool *spool = &waiting->caller->spool;

	item->on_its_way = false;

	/* A notify command would be waiting for the claim of the pusher that runs it. */
	if (!item->owned || !item->undelivered || getenv(SWEEP_PUSH_TOKEN))
		return true;
	while (!handover_claim(&waiting->handover, item->target.id)) {
		if (spool->unwritable)
			return true;
		if (!role_watch_claim(&waiting->claimant, spool, item->target.id))
			continue;

		bool waker = claimant_is_waker(waiting);

		/* A report is for the model, which should not be given the result twice. */
		item->on_its_way = waker && waiting->wait->receiver.together;
		if (item->on_its_way)
			return true;
		if (!waiting->claim_deadline)
			waiting->claim_deadline =
				clock_steady() +
				(waker ? WAKER_MARGIN
				       : spool->settings->delivery.timeout + CLAIM_MARGIN);
		return clock_steady() >= waiting->claim_deadline;
	}
	return true;
}

static int add(struct waiting *waiting, struct awaited *item)
{
	struct target target = item->target;

	/* `any` skips a notice that another process has delivered in the meantime. */
	if (waiting->wait->any && item->owned && !item->suppressed)
		target.turn = target.pinned ? target.turn : 0;

	size_t before = waiting->handover.count;
	int status = handover_add(&waiting->handover, target,
				  waiting->wait->fresh ? 0 : item->settled_before);

	item->handed = true;
	waiting->wait->left_out += waiting->handover.full;
	for (size_t i = before; i < waiting->handover.count; i++)
		waiting->handover.notices[i].on_its_way = item->on_its_way;
	if (!waiting->wait->exit_status && waiting->handover.count > before)
		waiting->wait->exit_status = item->exit_status;
	return status;
}

static int hand_over(struct waiting *waiting)
{
	lock_watch_end(&waiting->claimant);
	waiting->claim_deadline = 0;
	return handover_commit(&waiting->handover);
}

/* Each hand_ function below returns 1 when the wait is over, and 0 if it must go on. */
static int hand_in_order(struct waiting *waiting)
{
	struct wait_set *set = &waiting->set;

	for (; waiting->next < set->count; waiting->next++) {
		struct awaited *item = &set->items[waiting->next];

		if (!item->settled || !claim(waiting, item))
			return 0;
		if (add(waiting, item) < 0 || hand_over(waiting) < 0)
			return -1;
		wait_set_release(set, item);
	}
	return 1;
}

/* Adds the items from `next` on that are settled and can be claimed, the most urgent first. */
static int add_by_urgency(struct waiting *waiting)
{
	struct wait_set *set = &waiting->set;

	for (enum urgency urgency = 0; urgency < URGENCY_COUNT; urgency++) {
		for (size_t i = waiting->next; i < set->count; i++) {
			struct awaited *item = &set->items[i];

			if (item->settled && item->urgency == urgency && claim(waiting, item) &&
			    add(waiting, item) < 0)
				return -1;
		}
	}
	return 0;
}

static int hand_together(struct waiting *waiting)
{
	struct wait_set *set = &waiting->set;

	if (set->settled < set->count)
		return 0;
	for (size_t i = 0; i < set->count; i++) {
		/* Claim all or none: two waiters could otherwise each hold what the other needs. */
		if (!claim(waiting, &set->items[i])) {
			handover_clear(&waiting->handover);
			return 0;
		}
	}
	for (size_t i = 0; i < set->count && !waiting->wait->exit_status; i++)
		waiting->wait->exit_status = set->items[i].exit_status;
	return add_by_urgency(waiting) < 0 || hand_over(waiting) < 0 ? -1 : 1;
}

static struct awaited *first_to_settle(struct wait_set *set, bool *any_left)
{
	struct awaited *first = NULL;

	*any_left = false;
	for (size_t i = 0; i < set->count; i++) {
		struct awaited *item = &set->items[i];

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

	for (struct awaited *item; (item = first_to_settle(&waiting->set, &any_left));) {
		if (!claim(waiting, item))
			return 0;
		if (add(waiting, item) < 0)
			return -1;
		if (waiting->handover.count)
			return hand_over(waiting) < 0 ? -1 : 1;
		handover_clear(&waiting->handover);
	}
	if (any_left)
		return 0;
	waiting->wait->result = WAIT_NOTHING;
	return hand_over(waiting) < 0 ? -1 : 1;
}

/* At the deadline, hands over every settled item, even one that follows an unsettled one. */
static int hand_what_there_is(struct waiting *waiting)
{
	waiting->wait->result = WAIT_TIMED_OUT;
	if (waiting->wait->receiver.together && !waiting->wait->any)
		return add_by_urgency(waiting) < 0 || hand_over(waiting) < 0 ? -1 : 1;
	for (size_t i = waiting->next; i < waiting->set.count && !waiting->wait->any; i++) {
		struct awaited *item = &waiting->set.items[i];

		if (item->settled && claim(waiting, item) &&
		    (add(waiting, item) < 0 || hand_over(waiting) < 0))
			return -1;
	}
	return hand_over(waiting) < 0 ? -1 : 1;
}

static int add_question(struct waiting *waiting, struct awaited *item)
{
	struct handover *handover = &waiting->handover;
	size_t before = handover->count;

	if (!item->asking || !claim(waiting, item))
		return 0;
	if (handover_add_question(handover, item->target.id) < 0)
		return -1;
	if (handover->count > before)
		handover->notices[before].on_its_way = item->on_its_way;
	return 0;
}

/*
 * A job that waits for an answer would keep its waiter waiting too, and so would one that a waited
 * job comes after. So an open question of either ends the wait, even if it was delivered before.
 */
static int hand_questions(struct waiting *waiting)
{
	struct handover *handover = &waiting->handover;
	struct wait_set *set = &waiting->set;

	for (size_t i = waiting->next; i < set->count; i++)
		if (add_question(waiting, &set->items[i]) < 0)
			return -1;
	for (size_t i = 0; i < set->askers.count; i++) {
		struct awaited asker = { .target.id = set->askers.items[i],
					 .owned = true,
					 .asking = true,
					 .undelivered = true };

		if (add_question(waiting, &asker) < 0)
			return -1;
	}
	if (handover->count == 0) {
		handover_clear(handover);
		return 0;
	}
	waiting->wait->result = WAIT_ASKED;
	waiting->wait->asker = handover->notices[0].job->id;

	/* The next wait will end at the question too, so a report brings the results now. */
	if (handover->receiver->together && !waiting->wait->any && add_by_urgency(waiting) < 0)
		return -1;
	return hand_over(waiting) < 0 ? -1 : 1;
}

static int hand_what_is_ready(struct waiting *waiting)
{
	struct wait *wait = waiting->wait;
	struct wait_set *set = &waiting->set;

	if (wait_set_update(set, &waiting->watch) < 0)
		return -1;
	if (!wait->count && !wait->any && set->settled == set->count &&
	    wait_set_add_inherited(set) < 0)
		return -1;

	int over = wait->any		     ? hand_first(waiting)
		   : wait->receiver.together ? hand_together(waiting)
					     : hand_in_order(waiting);

	if (over == 0 && (set->asking || set->askers.count))
		over = hand_questions(waiting);
	return over == 0 && clock_steady() >= wait->deadline ? hand_what_there_is(waiting) : over;
}

/*
 * The runner pushes a result that a waiter has held for [delivery] timeout. A waiter that is only
 * waiting for an earlier job renews its holds in time; a stopped or blocked waiter cannot.
 */
static msec renew_holds(struct waiting *waiting, msec now)
{
	struct spool *spool = &waiting->caller->spool;
	msec period = spool->settings->delivery.timeout / 3 + 1;

	if (waiting->set.pushes_held == 0) {
		waiting->renew_at = 0;
		return NEVER;
	}
	for (size_t i = waiting->next;
	     i < waiting->set.count && waiting->renew_at && now >= waiting->renew_at; i++)
		if (waiting->set.items[i].holds_push)
			role_renew_hold(spool, waiting->set.items[i].target.id);
	if (now >= waiting->renew_at)
		waiting->renew_at = now + period;
	return waiting->renew_at;
}

static int sleep_until_change(struct waiting *waiting)
{
	struct wait *wait = waiting->wait;
	msec now = clock_steady(),
	     deadline = clock_earlier(wait->deadline, renew_holds(waiting, now));

	if (wait->tick)
		deadline =
			clock_earlier(deadline, wait->tick(wait->receiver.context, &waiting->set));
	if (waiting->claim_deadline)
		deadline = clock_earlier(deadline,
					 clock_earlier(waiting->claim_deadline,
						       lock_watch_deadline(&waiting->claimant)));
	if (waiting->set.unread.count)
		deadline = now;
	waiting->watch.also = waiting->claimant.fd;

	int status = spool_watch_sleep(&waiting->watch, deadline);

	waiting->wait->interrupted = waiting->watch.interrupted;
	lock_watch_end(&waiting->claimant);
	return status;
}

int wait_run(struct wait *wait, struct caller *caller)
{
	struct waiting waiting = { .wait = wait,
				   .caller = caller,
				   .set.caller = caller,
				   .handover = { .caller = caller, .receiver = &wait->receiver },
				   .claimant = LOCK_WATCH_NONE };
	int status = spool_watch_open(&waiting.watch, caller, JOURNAL_END);

	wait->result = WAIT_DONE;
	wait->exit_status = 0;
	wait->left_out = 0;
	waiting.watch.lends = waiting.watch.endings_only = true;
	waiting.watch.interrupt = wait->interrupt;
	role_begin_owner_wait(&caller->spool, caller->owner);
	if (status == 0 && wait->count == 0)
		status = wait_set_add_all(&waiting.set);
	for (size_t i = 0; i < wait->count && status == 0; i++)
		status = wait_set_add(&waiting.set, wait->targets[i]);
	while (status == 0 && (status = hand_what_is_ready(&waiting)) == 0)
		status = sleep_until_change(&waiting);

	wait->handed = waiting.next;
	lock_watch_end(&waiting.claimant);
	handover_free(&waiting.handover);
	wait_set_free(&waiting.set);
	spool_watch_close(&waiting.watch);
	return status < 0 ? -1 : 0;
}
