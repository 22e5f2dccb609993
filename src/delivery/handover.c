#include "delivery/handover.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"
#include "spool/files.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/role.h"
#include "spool/runner_start.h"
#include "view/markdown.h"

enum {
	LEAST_LOADED = 2 * 1024 /* of a result, however many notices share a report */
};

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

/* Whether the report has room for this turn's line. The first line always fits. */
static bool admit(struct handover *handover, const struct job *job, size_t turn)
{
	struct room room = handover->receiver->room;

	if (!handover->receiver->together)
		return true;
	handover->lines_cost += view_markdown_line_cost(room, job, turn);
	handover->full =
		handover->count == HANDOVER_NOTICE_LIMIT ||
		(handover->count && handover->lines_cost > view_markdown_line_budget(room));
	return !handover->full;
}

int handover_add(struct handover *handover, struct target target, size_t settled_before)
{
	struct spool *spool = &handover->caller->spool;
	struct record record;
	size_t first = handover->count;
	int status = handover->full ? 0 : record_open(&record, spool, target.id, RECORD_READ);

	if (status < 0 || handover->full)
		return status;
	load_live_state(spool, &record.job);
	for (size_t number = 1; number <= record.job.turn_count; number++) {
		if (number != target.turn &&
		    (target.pinned || !turn_undelivered(job_turn(&record.job, number))))
			continue;
		if (!admit(handover, &record.job, number))
			break;
		*APPEND(handover->notices, handover->count) =
			(struct notice){ .turn = number,
					 .handover = handover_of(handover, &record, number,
								 settled_before) };
	}

	struct job *job = xcalloc(1, sizeof(*job));

	record_close(&record, job);
	*APPEND(handover->jobs, handover->job_count) = job;
	for (size_t i = first; i < handover->count; i++)
		handover->notices[i].job = job;
	return 0;
}

bool handover_delivers(const struct handover *handover, const struct notice *notice)
{
	return !notice->on_its_way && consumes(handover, notice->job) &&
	       turn_undelivered(job_turn(notice->job, notice->turn));
}

static int confirm(struct caller *caller, struct target target)
{
	struct event event = { .type = EVENT_DELIVERED,
			       .delivery = { .turn = (int64_t)target.turn,
					     .to = caller->owner,
					     .route = ROUTE_PULL } };
	struct record record;
	enum spool_status opened = record_open(&record, &caller->spool, target.id, RECORD_WRITE);
	int status = 0;

	if (opened < 0)
		return opened == SPOOL_MISSING ? 0 : -1;
	if (turn_undelivered(job_turn(&record.job, target.turn)))
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

/* For a team's lead, reading the last result may be what makes the team quiet. */
static bool needs_runner(struct caller *caller)
{
	struct owner owner;
	bool needed = owner_load(&owner, &caller->spool, caller->owner) == 0 && owner.team &&
		      owner.worked;

	owner_free(&owner);
	return needed;
}

void handover_confirm(struct caller *caller, const struct target *targets, size_t count)
{
	struct spool *spool = &caller->spool;
	msec lock_timeout = spool->lock_timeout;
	bool holds_runner = count && needs_runner(caller) && runner_hold(spool) == 0;

	/* The owner has the notices. The worst that can happen now is that it gets one again. */
	spool->lock_timeout = 0;
	for (size_t i = 0; i < count; i++)
		if (confirm(caller, targets[i]) < 0)
			log_say("%s; the result of job " JOB_ID " may come again", error_message(),
				targets[i].id);
	spool->lock_timeout = lock_timeout;
	if (holds_runner)
		runner_release(spool);
}

/* How much of each result to load, so that together they take about as much memory as a report. */
static size_t report_limit(const struct handover *handover)
{
	size_t *sizes = xcalloc(handover->count, sizeof(*sizes));

	for (size_t i = 0; i < handover->count; i++) {
		const struct notice *notice = &handover->notices[i];
		int64_t size;

		files_result(&handover->caller->spool, notice->job, notice->turn, &size);
		sizes[i] = (size_t)size;
	}

	size_t share = room_share(sizes, handover->count, room_budget(handover->receiver->room));

	free(sizes);
	return MAX(LEAST_LOADED, MIN(share, NOTICE_RESULT_LIMIT));
}

int handover_write(struct handover *handover)
{
	const struct receiver *receiver = handover->receiver;
	struct notice_part part = { .limit = receiver->together ? report_limit(handover)
								: NOTICE_RESULT_LIMIT,
				    .brief = receiver->together };

	for (size_t i = 0; i < handover->count; i++)
		if (files_load_part(&handover->caller->spool, &handover->notices[i], part) < 0)
			return -1;

	handover->remaining.caller = handover->caller;
	if (receiver->counts && handover->count) {
		int64_t remaining = remaining_count(&handover->remaining);

		for (size_t i = 0; i < handover->count; i++)
			handover->notices[i].remaining = remaining;
	}
	if (handover->count || receiver->together)
		return receiver->take(receiver->context, handover->notices, handover->count);
	return 0;
}

int handover_commit(struct handover *handover)
{
	struct target *targets = NULL;
	size_t count = 0;
	int status = handover_write(handover);

	for (size_t i = 0; i < handover->count && status == 0; i++) {
		const struct notice *notice = &handover->notices[i];

		if (handover_delivers(handover, notice))
			*APPEND(targets, count) =
				(struct target){ notice->job->id, notice->turn, true };
	}
	handover_confirm(handover->caller, targets, count);
	free(targets);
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
	handover->lines_cost = 0;
	handover->full = false;
	errno = saved;
}

void handover_free(struct handover *handover)
{
	handover_clear(handover);
	free(handover->notices);
	free(handover->jobs);
	remaining_free(&handover->remaining);
}
