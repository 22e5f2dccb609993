#include "delivery/handover.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/log.h"
#include "spool/files.h"
#include "spool/lineage.h"
#include "spool/load.h"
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

/* Why this notice comes to the receiver, which its `handover` field tells the reader. */
static enum handover_kind handover_of(const struct handover *handover, struct record *record,
				      struct notice_id id, size_t settled_before)
{
	enum delivery_state state = notice_id_delivery(&record->job, id)->state;
	struct channel channel;

	if (state == DELIVERY_DELIVERED)
		return HANDOVER_ALREADY;
	if (id.question || id.turn > settled_before)
		return HANDOVER_WAITED;
	if (state == DELIVERY_SUPPRESSED)
		return HANDOVER_ALREADY;
	if (state == DELIVERY_DEAD || lineage_channel(record, &channel) <= 0)
		return HANDOVER_RECOVERED;
	channel_free(&channel);

	/* A notice that is only looked at will still be pushed. */
	return consumes(handover, &record->job) ? HANDOVER_SUPERSEDED : HANDOVER_NONE;
}

/* Whether the report has room for this notice's line. The first line always fits. */
static bool admit(struct handover *handover, const struct notice *notice)
{
	struct room room = handover->receiver->room;

	if (!handover->receiver->together)
		return true;
	handover->lines_cost += view_markdown_line_cost(room, notice);
	handover->full =
		handover->count == HANDOVER_NOTICE_LIMIT ||
		(handover->count && handover->lines_cost > view_markdown_line_budget(room));
	return !handover->full;
}

static void add_notice(struct handover *handover, struct record *record, struct notice_id id,
		       size_t settled_before)
{
	struct notice notice = notice_new(&record->job, id);

	if (handover->full || !admit(handover, &notice))
		return;
	notice.handover = handover_of(handover, record, id, settled_before);
	*APPEND(handover->notices, handover->count) = notice;
}

/* Closes the record, and keeps its job for the notices from `first` on. */
static void keep_job(struct handover *handover, struct record *record, size_t first)
{
	struct job *job = xcalloc(1, sizeof(*job));

	record_close(record, job);
	*APPEND(handover->jobs, handover->job_count) = job;
	for (size_t i = first; i < handover->count; i++)
		handover->notices[i].job = job;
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
	for (size_t turn = 1; turn <= record.job.turn_count; turn++)
		if (turn == target.turn ||
		    (!target.pinned && turn_undelivered(job_turn(&record.job, turn))))
			add_notice(handover, &record,
				   (struct notice_id){ .record = target.id, .turn = turn },
				   settled_before);

	const struct question *question = job_open_question(&record.job);

	if (target.turn == 0 && question && delivery_is_due(&question->delivery))
		add_notice(handover, &record, notice_id_of_question(&record.job), 0);
	keep_job(handover, &record, first);
	return 0;
}

int handover_add_question(struct handover *handover, job_id id)
{
	struct spool *spool = &handover->caller->spool;
	struct record record;
	size_t first = handover->count;
	int status = record_open(&record, spool, id, RECORD_READ);

	if (status < 0)
		return status;
	load_live_state(spool, &record.job);
	if (job_open_question(&record.job))
		add_notice(handover, &record, notice_id_of_question(&record.job), 0);
	keep_job(handover, &record, first);
	return 0;
}

bool handover_delivers(const struct handover *handover, const struct notice *notice)
{
	return !notice->on_its_way && consumes(handover, notice->job) &&
	       delivery_is_due(notice_id_delivery(notice->job, notice_id(notice)));
}

static int confirm(struct caller *caller, struct notice_id id)
{
	struct event event = event_about(EVENT_DELIVERED, id);
	struct record record;
	enum spool_status opened = record_open(&record, &caller->spool, id.record, RECORD_WRITE);
	int status = 0;

	if (opened < 0)
		return opened == SPOOL_MISSING ? 0 : -1;
	event.delivery.to = caller->owner;
	event.delivery.route = ROUTE_PULL;
	if (delivery_is_due(notice_id_delivery(&record.job, id)))
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

void handover_confirm(struct caller *caller, const struct notice_id *ids, size_t count)
{
	struct spool *spool = &caller->spool;
	msec lock_timeout = spool->lock_timeout;

	/* A lead's last result may make its team quiescent, and only a runner gives that notice. */
	bool holds_runner =
		count && remaining_has_team_notice(caller) > 0 && runner_hold(spool) == 0;

	/* The owner has the notices, and would get one again if this gave up waiting for a lock. */
	spool->lock_timeout = 0;
	for (size_t i = 0; i < count; i++)
		if (confirm(caller, ids[i]) < 0)
			log_say("%s; the notice of job " JOB_ID " may come again", error_message(),
				ids[i].record);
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
	struct notice_id *delivered = NULL;
	size_t count = 0;
	int status = handover_write(handover);

	for (size_t i = 0; i < handover->count && status == 0; i++) {
		const struct notice *notice = &handover->notices[i];

		if (handover_delivers(handover, notice))
			*APPEND(delivered, count) = notice_id(notice);
	}
	handover_confirm(handover->caller, delivered, count);
	free(delivered);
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
