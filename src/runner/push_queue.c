#include "runner/push_queue.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "os/process.h"
#include "runner/child.h"
#include "runner/notify.h"
#include "runner/pusher.h"

enum {
	BATCH_LIMIT = 100
};

struct round {
	struct post *post;
	msec now, next;
};

static void wake_by(struct round *round, msec when)
{
	round->next = clock_earlier(round->next, when);
}

static bool watch_holder(struct round *round, enum lock lock, job_id id)
{
	struct post *post = round->post;
	struct vigil vigil = VIGIL_NONE;
	pid_t holder;

	if (!lock_held(post->board->spool, lock, id, &holder))
		return false;
	for (size_t i = 0; i < post->waiter_count; i++)
		if (post->waiters[i].pid == holder)
			return true;
	if (!vigil_keep(&vigil, post->board->spool, lock, id))
		return false;
	*APPEND(post->waiters, post->waiter_count) = vigil;
	return true;
}

enum hold {
	HOLD_NONE,
	HOLD_KEPT,
	HOLD_OVERDUE
};

static enum hold check_hold(struct round *round, struct entry *entry)
{
	if (!watch_holder(round, LOCK_HOLD, entry->id) &&
	    !watch_holder(round, LOCK_CLAIM, entry->id)) {
		entry->push.held_until = 0;
		return HOLD_NONE;
	}
	if (!entry->push.held_until)
		entry->push.held_until =
			round->now + round->post->board->spool->settings->delivery.timeout;
	if (round->now >= entry->push.held_until)
		return HOLD_OVERDUE;
	wake_by(round, entry->push.held_until);
	return HOLD_KEPT;
}

/*
 * The notices of one channel go in order, so when its oldest is due they all are. A channel that is
 * backing off holds up no other: all unowned jobs have one owner, whatever terminal they came from.
 */
static void choose_batch(struct round *round, struct party *party, struct ids *overdue)
{
	struct ids resting = { 0 };
	uint64_t channel = 0;

	for (struct index_item *item = index_from(&party->pushes, 0);
	     item && party->batch.count < BATCH_LIMIT; item = index_next(item)) {
		struct entry *entry = item->value;

		if (party->batch.count ? entry->push.channel != channel
				       : ids_has(&resting, (job_id)entry->push.channel))
			continue;

		enum hold hold = check_hold(round, entry);

		if (hold == HOLD_KEPT)
			continue;
		if (party->batch.count == 0 && entry->push.due_at > round->now) {
			ids_add(&resting, (job_id)entry->push.channel);
			wake_by(round, entry->push.due_at);
			continue;
		}
		channel = entry->push.channel;
		ids_add(&party->batch, entry->id);
		if (hold == HOLD_OVERDUE)
			ids_add(overdue, entry->id);
	}
	ids_free(&resting);
}

static void rest_party(struct post *post, struct party *party)
{
	party->push_at = clock_steady() + post->board->spool->settings->delivery.backoff.first;
}

static void dispatch(struct round *round, struct party *party)
{
	struct spool *spool = round->post->board->spool;
	struct consignment consignment = { .owner = party->name,
					   .jobs = &party->batch,
					   .after_crash = party->crashed,
					   .remaining = (int64_t)party->unsettled };

	if (party->courier ||
	    vigil_keep(&party->other_courier, spool, LOCK_COURIER, lock_key(party->name)))
		return;
	ids_free(&party->batch);
	if (round->now >= party->push_at && !round->post->recalled)
		choose_batch(round, party, &consignment.overdue);
	if (party->batch.count || (party->crashed && round->now >= party->push_at)) {
		party->crashed = false;
		party->courier = child_fork(spool, -1);
		if (party->courier == 0)
			child_exit(courier_run(spool, &consignment));
		if (party->courier < 0) {
			party->courier = 0;
			rest_party(round->post, party);
		}
	}
	if (round->now < party->push_at)
		wake_by(round, party->push_at);
	ids_free(&consignment.overdue);
}

msec post_dispatch(struct post *post, msec now)
{
	struct round round = { .post = post, .now = now, .next = NEVER };

	while (post->waiter_count)
		vigil_end(&post->waiters[--post->waiter_count]);
	post->pending = post->couriers = 0;
	for (size_t i = 0; i < post->board->party_count; i++) {
		struct party *party = post->board->parties[i];

		if (index_from(&party->pushes, 0) || party->crashed) {
			post->pending++;
			dispatch(&round, party);
		} else {
			vigil_end(&party->other_courier);
		}
		post->couriers += party->courier || party->other_courier.held;
	}
	return round.next;
}

bool post_reaped(struct post *post, pid_t pid, int status)
{
	for (size_t i = 0; i < post->board->party_count; i++) {
		struct party *party = post->board->parties[i];

		if (party->courier != pid)
			continue;
		party->courier = 0;
		party->crashed = WIFSIGNALED(status);
		if (status != 0)
			rest_party(post, party);
		for (size_t j = 0; j < party->batch.count; j++)
			board_review_by(post->board, party->batch.items[j], BOARD_AT_ONCE);
		return true;
	}
	return false;
}

void post_renew_hold(struct post *post, job_id id)
{
	struct entry *entry = index_get(&post->board->entries, id, 0);

	if (entry)
		entry->push.held_until = 0;
}

void post_recall(struct post *post)
{
	post->recalled = true;
	for (size_t i = 0; i < post->board->party_count; i++) {
		struct party *party = post->board->parties[i];

		if (party->courier)
			kill(party->courier, PUSH_RECALL);
		else if (party->other_courier.fd >= 0)
			process_signal_open(party->other_courier.fd, PUSH_RECALL);
	}
}
