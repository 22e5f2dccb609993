#include "delivery/inbox.h"

#include "ops/spool_watch.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/role.h"

struct inbox {
	struct caller *caller;
	struct handover handover;
	bool following; /* what it finds from now on has settled during the call */
	struct index
		shown; /* by id and turn: what it has only looked at, and need not show again */
	struct ids claimed; /* by others, who may yet fail */
};

static int add_turn(struct inbox *inbox, const struct job *job, size_t turn)
{
	if (!turn_undelivered(job_turn(job, turn)) ||
	    index_get(&inbox->shown, job->id, (int64_t)turn))
		return 0;
	index_put(&inbox->shown, job->id, (int64_t)turn, inbox);
	return handover_add(&inbox->handover, (struct target){ job->id, turn, true },
			    inbox->following ? turn - 1 : turn);
}

static int offer(void *context, struct job *job)
{
	struct inbox *inbox = context;
	struct handover *handover = &inbox->handover;
	bool owned = scope_owns(inbox->caller, job);
	int status = 0;

	if (!job_undelivered(job) || (!owned && !inbox->caller->all))
		return 0;
	if (!owned || handover->receiver->peek) {
		for (size_t turn = 1; turn <= job->turn_count && status == 0; turn++)
			status = add_turn(inbox, job, turn);
	} else if (handover_claim(handover, job->id)) {
		status = handover_add(handover, (struct target){ .id = job->id },
				      job->turn_count - inbox->following);
	} else {
		ids_add(&inbox->claimed, job->id);
	}
	if (status < 0 && status != SPOOL_MISSING)
		return -1;
	return handover->receiver->together ? 0 : handover_commit(handover);
}

static int offer_all(struct inbox *inbox)
{
	return load_each(&inbox->caller->spool, DIR_LIVE, DIR_UNREAD, offer, inbox);
}

static int begin(struct inbox *inbox, struct caller *caller, const struct receiver *receiver)
{
	*inbox = (struct inbox){ .caller = caller,
				 .handover = { .caller = caller, .receiver = receiver } };
	if ((!receiver->peek && spool_check(&caller->spool) < 0) || offer_all(inbox) < 0)
		return -1;
	return handover_commit(&inbox->handover);
}

static void end(struct inbox *inbox)
{
	index_clear(&inbox->shown);
	ids_free(&inbox->claimed);
	handover_free(&inbox->handover);
}

int inbox_take(struct caller *caller, const struct receiver *receiver)
{
	struct inbox inbox;
	int status = begin(&inbox, caller, receiver);

	end(&inbox);
	return status;
}

static int offer_one(struct inbox *inbox, job_id id)
{
	struct job job;

	if (load_job(&job, &inbox->caller->spool, id, RECORD_READ) < 0)
		return 0;

	int status = offer(inbox, &job);

	job_free(&job);
	return status;
}

static int catch_up(struct inbox *inbox, struct spool_watch *watch)
{
	struct ids changed = inbox->claimed;
	struct journal_entry entry;
	bool rescan = false;
	int status = 0;

	inbox->claimed = (struct ids){ 0 };
	while (spool_watch_next(watch, &entry)) {
		/* A team's notice is born settled. A parent's end passes notices up. */
		if (entry.kind == JOURNAL_EVENT &&
		    (entry.event == EVENT_SETTLED || entry.event == EVENT_QUEUED)) {
			ids_add(&changed, entry.id);
			rescan = rescan || lineage_has_children(&inbox->caller->spool, entry.id);
		}
		rescan = rescan || entry.kind == JOURNAL_GAP;
	}
	ids_sort(&changed);
	for (size_t i = 0; i < changed.count && status == 0; i++)
		status = offer_one(inbox, changed.items[i]);
	ids_free(&changed);
	if (status == 0 && inbox->handover.count)
		status = handover_commit(&inbox->handover);
	if (status == 0 && rescan)
		status = offer_all(inbox);
	if (status == 0 && inbox->handover.count)
		status = handover_commit(&inbox->handover);
	handover_clear(&inbox->handover);
	return status;
}

int inbox_follow(struct caller *caller, const struct receiver *receiver)
{
	struct lock_watch claimant = LOCK_WATCH_NONE;
	struct spool_watch watch;
	struct inbox inbox = { 0 };
	int status = spool_watch_open(&watch, caller, JOURNAL_END);

	if (status == 0)
		status = begin(&inbox, caller, receiver);
	inbox.following = true;
	while (status == 0) {
		msec deadline = NEVER;

		lock_watch_end(&claimant);
		if (inbox.claimed.count)
			deadline =
				role_watch_claim(&claimant, &caller->spool, inbox.claimed.items[0])
					? lock_watch_deadline(&claimant)
					: 0;
		watch.also = claimant.fd;
		status = spool_watch_sleep(&watch, deadline) < 0 ? -1 : catch_up(&inbox, &watch);
	}
	lock_watch_end(&claimant);
	end(&inbox);
	spool_watch_close(&watch);
	return status;
}
