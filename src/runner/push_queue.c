#include "runner/push_queue.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "os/process.h"
#include "runner/child.h"
#include "runner/notify.h"
#include "runner/pusher.h"
#include "spool/role.h"

enum {
	BATCH_LIMIT = 100
};

struct round {
	struct push_queue *pushes;
	msec now, next;
};

static void wake_by(struct round *round, msec when)
{
	round->next = clock_earlier(round->next, when);
}

static bool watch_receiver(struct round *round, job_id id)
{
	struct push_queue *pushes = round->pushes;
	struct lock_watch watch = LOCK_WATCH_NONE;
	pid_t holder;

	if (!role_has_receiver(pushes->table->spool, id, &holder))
		return false;
	for (size_t i = 0; i < pushes->waiter_count; i++)
		if (pushes->waiters[i].pid == holder)
			return true;
	if (!role_watch_receiver(&watch, pushes->table->spool, id))
		return false;
	*APPEND(pushes->waiters, pushes->waiter_count) = watch;
	return true;
}

/* Whether a waiter is holding back a job's push, and whether it has done so for too long. */
enum hold {
	HOLD_NONE,
	HOLD_KEPT,
	HOLD_OVERDUE
};

static enum hold check_hold(struct round *round, struct job_entry *entry)
{
	if (!watch_receiver(round, entry->id)) {
		entry->push.held_until = 0;
		return HOLD_NONE;
	}
	if (!entry->push.held_until)
		entry->push.held_until =
			round->now + round->pushes->table->spool->settings->delivery.timeout;
	if (round->now >= entry->push.held_until)
		return HOLD_OVERDUE;
	wake_by(round, entry->push.held_until);
	return HOLD_KEPT;
}

/*
 * Picks the owner's next batch. The notices of one channel go in order, so when its oldest is due
 * they all are. A channel that is backing off must not hold up the owner's other channels, because
 * all unowned jobs count as one owner, whatever terminal they came from.
 */
static void choose_batch(struct round *round, struct owner_state *owner_state, struct ids *overdue)
{
	struct ids backing_off = { 0 };
	uint64_t channel = 0;

	for (struct index_item *item = index_from(&owner_state->pushes, 0);
	     item && owner_state->batch.count < BATCH_LIMIT; item = index_next(item)) {
		struct job_entry *entry = item->value;

		if (owner_state->batch.count ? entry->push.channel != channel
					     : ids_has(&backing_off, (job_id)entry->push.channel))
			continue;

		enum hold hold = check_hold(round, entry);

		if (hold == HOLD_KEPT)
			continue;
		if (owner_state->batch.count == 0 && entry->push.due_at > round->now) {
			ids_add(&backing_off, (job_id)entry->push.channel);
			wake_by(round, entry->push.due_at);
			continue;
		}
		channel = entry->push.channel;
		ids_add(&owner_state->batch, entry->id);
		if (hold == HOLD_OVERDUE)
			ids_add(overdue, entry->id);
	}
	ids_free(&backing_off);
}

static void delay_pushes(struct push_queue *pushes, struct owner_state *owner_state)
{
	owner_state->push_at =
		clock_steady() + pushes->table->spool->settings->delivery.backoff.first;
}

static void dispatch(struct round *round, struct owner_state *owner_state)
{
	struct spool *spool = round->pushes->table->spool;
	struct push_batch batch = { .owner = owner_state->name,
				    .jobs = &owner_state->batch,
				    .after_crash = owner_state->crashed,
				    .remaining = (int64_t)owner_state->unsettled };

	if (owner_state->pusher ||
	    role_watch_pusher(&owner_state->other_pusher, spool, owner_state->name))
		return;
	ids_free(&owner_state->batch);
	if (round->now >= owner_state->push_at && !round->pushes->aborted)
		choose_batch(round, owner_state, &batch.overdue);
	if (owner_state->batch.count ||
	    (owner_state->crashed && round->now >= owner_state->push_at)) {
		owner_state->crashed = false;
		owner_state->pusher = child_fork(spool, -1);
		if (owner_state->pusher == 0)
			child_exit(pusher_run(spool, &batch));
		if (owner_state->pusher < 0) {
			owner_state->pusher = 0;
			delay_pushes(round->pushes, owner_state);
		}
	}
	if (round->now < owner_state->push_at)
		wake_by(round, owner_state->push_at);
	ids_free(&batch.overdue);
}

msec push_queue_dispatch(struct push_queue *pushes, msec now)
{
	struct round round = { .pushes = pushes, .now = now, .next = NEVER };

	while (pushes->waiter_count)
		lock_watch_end(&pushes->waiters[--pushes->waiter_count]);
	pushes->pending = pushes->pushers = 0;
	for (size_t i = 0; i < pushes->table->owner_count; i++) {
		struct owner_state *owner_state = pushes->table->owners[i];

		if (index_from(&owner_state->pushes, 0) || owner_state->crashed) {
			pushes->pending++;
			dispatch(&round, owner_state);
		} else {
			lock_watch_end(&owner_state->other_pusher);
		}
		pushes->pushers += owner_state->pusher || owner_state->other_pusher.held;
	}
	return round.next;
}

bool push_queue_reaped(struct push_queue *pushes, pid_t pid, int status)
{
	for (size_t i = 0; i < pushes->table->owner_count; i++) {
		struct owner_state *owner_state = pushes->table->owners[i];

		if (owner_state->pusher != pid)
			continue;
		owner_state->pusher = 0;
		owner_state->crashed = WIFSIGNALED(status);
		if (status != 0)
			delay_pushes(pushes, owner_state);
		for (size_t j = 0; j < owner_state->batch.count; j++)
			job_table_review_by(pushes->table, owner_state->batch.items[j],
					    REVIEW_AT_ONCE);
		return true;
	}
	return false;
}

void push_queue_renew_hold(struct push_queue *pushes, job_id id)
{
	struct job_entry *entry = index_get(&pushes->table->entries, id, 0);

	if (entry)
		entry->push.held_until = 0;
}

static void signal_pusher(const struct owner_state *owner_state, int signal)
{
	if (owner_state->pusher)
		kill(owner_state->pusher, signal);
	else if (owner_state->other_pusher.fd >= 0)
		process_signal_open(owner_state->other_pusher.fd, signal);
}

void push_queue_abort(struct push_queue *pushes)
{
	pushes->aborted = true;
	for (size_t i = 0; i < pushes->table->owner_count; i++) {
		struct owner_state *owner_state = pushes->table->owners[i];

		signal_pusher(owner_state, NOTIFY_ABORT);
		signal_pusher(owner_state, SIGCONT); /* in case someone has stopped it */
	}
}
