#include "delivery/handover.h"

#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "spool/files.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/role.h"
#include "spool/runner_start.h"

bool handover_claim(struct handover *handover, job_id id)
{
	if (handover->receiver->peek)
		return true;
	if (!role_claim_notices(&handover->caller->spool, id))
		return false;
	ids_add(&handover->claims, id);
	return true;
}

static bool consumes(const struct handover *handover, const struct job *job)
{
	return !handover->receiver->peek && scope_owns(handover->caller, job);
}

static enum handover_kind handover_of(const struct handover *handover, struct record *record,
				      size_t turn, size_t settled_before)
{
	enum delivery_state state = job_turn(&record->job, turn)->delivery.state;
	struct channel channel;

	if (state == DELIVERY_DELIVERED)
		return HANDOVER_ALREADY;
	if (turn > settled_before)
		return HANDOVER_WAITED;
	if (state == DELIVERY_SUPPRESSED)
		return HANDOVER_ALREADY;
	if (state == DELIVERY_DEAD || lineage_channel(record, &channel) <= 0)
		return HANDOVER_RECOVERED;
	channel_free(&channel);

	/* A notice that is only looked at will still be pushed. */
	return consumes(handover, &record->job) ? HANDOVER_SUPERSEDED : HANDOVER_NONE;
}

int handover_add(struct handover *handover, struct target target, size_t settled_before)
{
	struct spool *spool = &handover->caller->spool;
	struct record record;
	size_t first = handover->count;
	int status = record_open(&record, spool, target.id, RECORD_READ);

	if (status < 0)
		return status;
	load_live_state(spool, &record.job);
	for (size_t number = 1; number <= record.job.turn_count && status == 0; number++) {
		struct notice notice;

		if (number != target.turn &&
		    (target.pinned || !turn_undelivered(job_turn(&record.job, number))))
			continue;
		status = files_load_notice(spool, &record.job, number, &notice);
		notice.handover = handover_of(handover, &record, number, settled_before);
		if (status == 0)
			*APPEND(handover->notices, handover->count) = notice;
	}

	struct job *job = xcalloc(1, sizeof(*job));

	record_close(&record, job);
	*APPEND(handover->jobs, handover->job_count) = job;
	for (size_t i = first; i < handover->count; i++)
		handover->notices[i].job = job;
	return status;
}

static int confirm(struct handover *handover, const struct notice *notice)
{
	struct event event = { .type = EVENT_DELIVERED,
			       .delivery = { .turn = (int64_t)notice->turn,
					     .to = handover->caller->owner,
					     .route = ROUTE_PULL } };
	struct record record;
	int status = 0;

	if (!consumes(handover, notice->job) ||
	    !turn_undelivered(job_turn(notice->job, notice->turn)))
		return 0;

	enum spool_status opened =
		record_open(&record, &handover->caller->spool, notice->job->id, RECORD_WRITE);

	if (opened < 0)

		return opened == SPOOL_MISSING ? 0 : -1;
	if (turn_undelivered(job_turn(&record.job, notice->turn)))
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

/* For a team's lead, reading the last result may be what makes the team quiet. */
static bool needs_runner(struct handover *handover)
{
	struct owner owner;
	bool needed = owner_load(&owner, &handover->caller->spool, handover->caller->owner) == 0 &&
		      owner.team && owner.worked;

	owner_free(&owner);
	return needed;
}

static void confirm_all(struct handover *handover)
{
	struct spool *spool = &handover->caller->spool;
	msec lock_timeout = spool->lock_timeout;
	bool holds_runner = needs_runner(handover) && runner_hold(spool) == 0;

	/* The owner has the notices. The worst that can happen now is that it gets one again. */
	spool->lock_timeout = 0;
	for (size_t i = 0; i < handover->count; i++)
		if (confirm(handover, &handover->notices[i]) < 0)
			log_say("%s; the result of job " JOB_ID " may come again", error_message(),
				handover->notices[i].job->id);
	spool->lock_timeout = lock_timeout;
	if (holds_runner)
		runner_release(spool);
}

int handover_commit(struct handover *handover)
{
	const struct receiver *receiver = handover->receiver;
	int status = 0;

	handover->remaining.caller = handover->caller;
	if (receiver->counts && handover->count) {
		int64_t remaining = remaining_count(&handover->remaining);

		for (size_t i = 0; i < handover->count; i++)
			handover->notices[i].remaining = remaining;
	}
	if (handover->count || receiver->together)
		status = receiver->take(receiver->context, handover->notices, handover->count);
	if (status == 0 && handover->count && !receiver->peek)
		confirm_all(handover);
	handover_clear(handover);
	return status;
}

void handover_clear(struct handover *handover)
{
	int saved = errno;

	while (handover->count)
		notice_free(&handover->notices[--handover->count]);
	while (handover->job_count) {
		job_free(handover->jobs[--handover->job_count]);
		free(handover->jobs[handover->job_count]);
	}
	for (size_t i = 0; i < handover->claims.count; i++)
		role_drop_claim(&handover->caller->spool, handover->claims.items[i]);
	ids_free(&handover->claims);
	errno = saved;
}

void handover_free(struct handover *handover)
{
	handover_clear(handover);
	free(handover->notices);
	free(handover->jobs);
	remaining_free(&handover->remaining);
}
