#include "runner/pusher.h"

#include <bsd/stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "job/policy.h"
#include "runner/notify.h"
#include "spool/files.h"
#include "spool/load.h"
#include "spool/role.h"
#include "view/json.h"

struct push {
	struct spool *spool;
	const struct push_batch *batch;
	struct channel channel;
	struct buffer lines;
	struct notice_id *items;
	size_t count;
	bool after_crash; /* an earlier pusher died with its push under way */
	bool full;
};

static bool lists_equal(const struct list *a, const struct list *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (strcmp(a->items[i], b->items[i]) != 0)
			return false;
	return a->count == b->count;
}

/*
 * Whether the job belongs in this push. The first job decides the channel; a job whose command,
 * directory or environment differs ends the batch.
 */
static bool shares_channel(struct push *push, struct record *record)
{
	struct channel channel;

	if (lineage_channel(record, &channel) <= 0)
		return false;
	if (!push->channel.command) {
		push->channel = channel;
		return true;
	}
	push->full = !text_equal(channel.command, push->channel.command) ||
		     !text_equal(channel.directory, push->channel.directory) ||
		     !lists_equal(&channel.environment, &push->channel.environment);
	channel_free(&channel);
	return !push->full;
}

static int add_notice(struct push *push, struct record *record, struct notice_id id)
{
	struct job *job = &record->job;
	struct notice notice = notice_new(job, id);

	push->after_crash = push->after_crash || notice_id_delivery(job, id)->pushing;
	if (record_append(record, event_about(EVENT_PUSH, id)) < 0 ||
	    files_load_part(push->spool, &notice,
			    (struct notice_part){ .limit = NOTICE_RESULT_LIMIT }) < 0)
		return -1;
	notice.remaining = push->batch->remaining;
	json_print_line(&push->lines, view_json_notice(&notice));
	notice_free(&notice);
	*APPEND(push->items, push->count) = id;
	return 0;
}

static int add_job(struct push *push, job_id id)
{
	struct record record;
	int status = 0;

	if (!role_claim_for_push(push->spool, id) && !ids_has(&push->batch->overdue, id))
		return 0;

	enum spool_status opened = record_open(&record, push->spool, id, RECORD_WRITE);

	if (opened < 0)
		return spool_is_lost(opened) ? 0 : -1;
	load_live_state(push->spool, &record.job);

	bool ours =
		text_equal(record.job.owner, push->batch->owner) && shares_channel(push, &record);

	for (struct notice_id due = { 0 };
	     ours && status == 0 && notice_id_next_due(&record.job, &due);)
		if (notice_id_delivery(&record.job, due)->state == DELIVERY_PENDING)
			status = add_notice(push, &record, due);
	if (!ours)
		role_drop_claim(push->spool, id);
	record_close(&record, NULL);
	return status;
}

static int save_result(struct push *push, struct notice_id id, const char *error, uint32_t chance)
{
	struct event event = event_about(EVENT_DELIVERED, id);
	struct record record;
	int status = 0;
	enum spool_status opened = record_open(&record, push->spool, id.record, RECORD_WRITE);

	if (opened < 0)
		return spool_is_lost(opened) ? 0 : -1;
	event.delivery.to = push->batch->owner;
	event.delivery.route = ROUTE_PUSH;
	if (error)
		event = policy_miss(&record.job, id, error, push->spool->settings, clock_wall(),
				    chance);
	if (notice_id_delivery(&record.job, id)->state == DELIVERY_PENDING)
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

/*
 * Records how the push went. A success that is not recorded would be pushed again, so keep trying
 * to record one, for example until a full disk has room.
 */
static int save_results(struct push *push, const char *error)
{
	uint32_t chance = arc4random();

	for (size_t i = 0; i < push->count; i++) {
		while (save_result(push, push->items[i], error, chance) < 0) {
			if (error || notify_aborted())
				return -1;
			clock_poll(NULL, 0, clock_steady() + SECOND);
		}
	}
	return 0;
}

int pusher_run(struct spool *spool, const struct push_batch *batch)
{
	struct push push = { .spool = spool, .batch = batch, .after_crash = batch->after_crash };
	int status = 0;

	log_role("courier");
	spool->skips_newer_lines = true;
	if (!role_take_pusher(spool, batch->owner))
		return 0;
	for (size_t i = 0; i < batch->jobs->count && !push.full && status == 0; i++)
		status = add_job(&push, batch->jobs->items[i]);
	if (push.after_crash)
		notify_end_leftovers(spool, batch->owner);
	if (push.count) {
		char *error = notify_run(spool, batch->owner, &push.channel, &push.lines);

		status = save_results(&push, error);
		free(error);
	}
	channel_free(&push.channel);
	buffer_free(&push.lines);
	free(push.items);
	return status;
}
