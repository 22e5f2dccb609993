#include "delivery/inbox.h"

#include <unistd.h>

#include "delivery/acks.h"
#include "ops/spool_watch.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/role.h"

enum {
	ACKS_UNREAD = 256 /* with this many notices awaited, stdin is read between writes */
};

struct inbox {
	struct caller *caller;
	struct inbox_options options;
	struct handover handover;
	struct acks acks;

	/*
	 * What is to be handed over, by queue_key() and notice_id_key(); a second key of 0 stands
	 * for all of a job's undelivered notices. An item's value is only a flag: it is NULL if the
	 * notices came after the first look at the spool.
	 */
	struct index queue;
	struct index shown; /* by id and key: notices that are only looked at, and only once */
	bool following;	    /* the first look at the spool is over */

	/*
	 * The jobs that were unsettled at the first look, to be read again under their locks. A
	 * writer may have announced an ending before the journal was opened, and not yet have
	 * written it.
	 */
	struct ids unsettled;

	job_id blocked; /* the first job in the queue that another process has claimed or holds */
};

static int64_t queue_key(enum urgency urgency, job_id id)
{
	return urgency * (JOB_ID_MAX + 1) + id;
}

/* A report takes the most urgent notices first. Other receivers get them in order of id. */
static void queue_notice(struct inbox *inbox, const struct job *job, int64_t key)
{
	enum urgency urgency = inbox->handover.receiver->together ? job_urgency(job) : 0;

	for (enum urgency other = 0; other < URGENCY_COUNT; other++)
		if (other != urgency)
			index_remove(&inbox->queue, queue_key(other, job->id), key);
	index_put(&inbox->queue, queue_key(urgency, job->id), key, inbox->following ? NULL : inbox);
}

static int queue_job(void *context, struct job *job)
{
	struct inbox *inbox = context;
	bool owned = scope_owns(inbox->caller, job);

	if (!owned && !inbox->caller->all)
		return 0;
	if (!job_settled(job) && inbox->options.follow && !inbox->following)
		ids_add(&inbox->unsettled, job->id);
	if (!job_undelivered(job))
		return 0;
	if (owned && !inbox->handover.receiver->peek) {
		queue_notice(inbox, job, 0);
		return 0;
	}
	for (struct notice_id due = { 0 }; notice_id_next_due(job, &due);) {
		if (!index_get(&inbox->shown, job->id, notice_id_key(due))) {
			index_put(&inbox->shown, job->id, notice_id_key(due), inbox);
			queue_notice(inbox, job, notice_id_key(due));
		}
	}
	return 0;
}

static int queue_all(struct inbox *inbox)
{
	return load_each(&inbox->caller->spool, DIR_LIVE, DIR_UNREAD, queue_job, inbox);
}

static int queue_changes(struct inbox *inbox, struct spool_watch *watch)
{
	struct spool *spool = &inbox->caller->spool;
	struct ids changed = inbox->unsettled;
	struct journal_entry entry;
	bool rescan = false;

	inbox->unsettled = (struct ids){ 0 };

	while (spool_watch_next(watch, &entry)) {
		/*
		 * A team's notice is created settled, so it shows only as queued. When a job with
		 * children ends, their notices pass to its owner.
		 */
		if (entry.kind == JOURNAL_EVENT &&
		    (entry.event == EVENT_SETTLED || entry.event == EVENT_QUEUED)) {
			ids_add(&changed, entry.id);
			rescan = rescan || lineage_has_children(spool, entry.id);
		}
		if (entry.kind == JOURNAL_EVENT && entry.event == EVENT_ASKED)
			ids_add(&changed, entry.id);
		rescan = rescan || entry.kind == JOURNAL_GAP;
	}
	ids_sort(&changed);
	for (size_t i = 0; i < changed.count; i++) {
		struct job job;

		if (load_job(&job, spool, changed.items[i], RECORD_READ) == 0) {
			queue_job(inbox, &job);
			job_free(&job);
		}
	}
	ids_free(&changed);
	return rescan ? queue_all(inbox) : 0;
}

/* A result that the owner is waiting for must reach it there, not in a message sent meanwhile. */
static bool claim(struct inbox *inbox, job_id id)
{
	if (acks_holds(&inbox->acks, id))
		return false;

	bool held = inbox->options.ack && role_has_receiver(&inbox->caller->spool, id, NULL);

	if (!held && handover_claim(&inbox->handover, id))
		return true;
	if (!inbox->blocked)
		inbox->blocked = id;
	return false;
}

static int hand_over(struct inbox *inbox)
{
	struct handover *handover = &inbox->handover;
	bool wants_empty = !inbox->following && !inbox->options.ack;
	int status = 0;

	if (!inbox->options.ack && (handover->count || wants_empty))
		return handover_commit(handover);
	if (handover->count && (status = handover_write(handover)) == 0)
		acks_expect(&inbox->acks, handover);
	handover_clear(handover);
	return status;
}

/* Goes through the queue until it ends or a report is full. Returns 1 if more may be offered. */
static int offer(struct inbox *inbox)
{
	struct handover *handover = &inbox->handover;
	bool read_acks = false;
	int status = 0;

	inbox->blocked = 0;
	for (struct index_item *next, *at = index_from(&inbox->queue, 0);
	     at && status == 0 && !inbox->acks.ended; at = next) {
		struct notice_id id = notice_id_from_key(at->major % (JOB_ID_MAX + 1), at->minor);
		struct target target = { id.record, id.turn, at->minor != 0 };

		next = index_next(at);
		if (!target.pinned && !claim(inbox, target.id))
			continue;

		int added = id.question ? handover_add_question(handover, id.record)
					: handover_add(handover, target, at->value ? SIZE_MAX : 0);

		if (added < 0 && added != SPOOL_MISSING)
			return -1;
		if (handover->full)
			return hand_over(inbox) < 0 ? -1 : 1;
		index_remove(&inbox->queue, at->major, at->minor);
		if (handover->receiver->together)
			continue;

		/* Drain stdin, or a reader that blocks as it writes ids would read no more. */
		if ((status = hand_over(inbox)) == 0 && inbox->acks.count >= ACKS_UNREAD) {
			status = acks_read(&inbox->acks);
			read_acks = true;
		}
	}
	return status < 0 || hand_over(inbox) < 0 ? -1 : read_acks;
}

static int offer_what_is_due(struct inbox *inbox)
{
	struct spool *spool = &inbox->caller->spool;
	int status = 1;

	/* This role tells a `wait` that the notices claimed here are on their way to the owner. */
	if (inbox->options.ack)
		role_take_waker(spool, inbox->caller->owner);
	while (status > 0 && !(inbox->handover.receiver->together && inbox->acks.count)) {
		status = offer(inbox);
		if (!inbox->options.follow)
			break;
		inbox->following = true;
	}
	return status < 0 ? -1 : 0;
}

static bool more_may_come(struct inbox *inbox)
{
	return remaining_has_team_notice(inbox->caller) > 0 ||
	       remaining_count(&inbox->handover.remaining) > 0;
}

static int sleep_until_change(struct inbox *inbox, struct spool_watch *watch)
{
	struct lock_watch blocker = LOCK_WATCH_NONE;
	msec deadline = NEVER;

	/* While a report awaits its acknowledgement, nothing that is blocked could be offered. */
	if (inbox->blocked && !(inbox->handover.receiver->together && inbox->acks.count))
		deadline = (inbox->options.ack ? role_watch_receiver : role_watch_claim)(
				   &blocker, &inbox->caller->spool, inbox->blocked)
				   ? lock_watch_deadline(&blocker)
				   : 0;
	watch->also = blocker.fd;
	watch->interrupt = inbox->options.ack ? inbox->acks.fd : -1;
	watch->interrupted = false;

	int status = spool_watch_sleep(watch, deadline) < 0 && !watch->interrupted ? -1 : 0;

	lock_watch_end(&blocker);
	return status == 0 && inbox->options.ack ? acks_read(&inbox->acks) : status;
}

/* A job that settles after the jobs were counted is in the journal, which is read after that. */
static int follow(struct inbox *inbox, struct spool_watch *watch)
{
	while (!inbox->acks.ended) {
		bool goes_on = !inbox->options.until_done || more_may_come(inbox);

		if (queue_changes(inbox, watch) < 0 || offer_what_is_due(inbox) < 0)
			return -1;
		if (inbox->acks.ended ||
		    (!goes_on && !inbox->acks.count && !index_from(&inbox->queue, 0)))
			break;
		if (sleep_until_change(inbox, watch) < 0)
			return -1;
	}
	return 0;
}

static int await_acks(struct inbox *inbox)
{
	while (inbox->acks.count && !inbox->acks.ended) {
		clock_poll(&(struct pollfd){ inbox->acks.fd, POLLIN, 0 }, 1, NEVER);
		if (acks_read(&inbox->acks) < 0)
			return -1;
	}
	return 0;
}

int inbox_run(struct caller *caller, const struct receiver *receiver, struct inbox_options options)
{
	struct inbox inbox = {
		.caller = caller,
		.options = options,
		.handover = { .caller = caller,
			      .receiver = receiver,
			      .remaining = { .caller = caller, .exact = options.until_done } },
		.acks = { .caller = caller, .fd = STDIN_FILENO },
	};
	struct spool_watch watch;
	int status = options.follow ? spool_watch_open(&watch, caller, JOURNAL_END) : 0;

	if (status == 0 && !receiver->peek)
		status = spool_check(&caller->spool);
	if (status == 0 && (status = queue_all(&inbox)) == 0)
		status = offer_what_is_due(&inbox);
	if (status == 0)
		status = options.follow ? follow(&inbox, &watch) : await_acks(&inbox);
	if (options.follow)
		spool_watch_close(&watch);
	index_clear(&inbox.queue);
	index_clear(&inbox.shown);
	ids_free(&inbox.unsettled);
	acks_free(&inbox.acks);
	handover_free(&inbox.handover);
	return status;
}

int inbox_take(struct caller *caller, const struct receiver *receiver)
{
	return inbox_run(caller, receiver, (struct inbox_options){ 0 });
}
