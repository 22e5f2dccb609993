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

struct push_item {
	job_id id;
	size_t turn;
};

struct trip {
	struct spool *spool;
	const struct push_batch *batch;
	struct channel channel;
	struct buffer lines;
	struct push_item *items;
	size_t count;
	bool after_crash; /* an earlier courier died with its push under way */
	bool full;
};

static bool lists_equal(const struct list *a, const struct list *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (strcmp(a->items[i], b->items[i]) != 0)
			return false;
	return a->count == b->count;
}

/* The first job decides the channel. One that differs, if only in environment, ends the batch. */
static bool shares_channel(struct trip *trip, struct record *record)
{
	struct channel channel;

	if (lineage_channel(record, &channel) <= 0)
		return false;
	if (!trip->channel.command) {
		trip->channel = channel;
		return true;
	}
	trip->full = !text_equal(channel.command, trip->channel.command) ||
		     !text_equal(channel.directory, trip->channel.directory) ||
		     !lists_equal(&channel.environment, &trip->channel.environment);
	channel_free(&channel);
	return !trip->full;
}

static int pack_turn(struct trip *trip, struct record *record, size_t turn)
{
	struct job *job = &record->job;
	struct notice notice;

	trip->after_crash = trip->after_crash || job_turn(job, turn)->delivery.pushing;
	if (record_append(record, (struct event){ .type = EVENT_PUSH,
						  .delivery.turn = (int64_t)turn }) < 0 ||
	    files_load_notice(trip->spool, job, turn, &notice) < 0)
		return -1;
	notice.remaining = trip->batch->remaining;
	json_print_line(&trip->lines, view_json_notice(&notice));
	notice_free(&notice);
	*APPEND(trip->items, trip->count) = (struct push_item){ job->id, turn };
	return 0;
}

static int pack(struct trip *trip, job_id id)
{
	struct record record;
	int status = 0;

	if (!role_claim_for_push(trip->spool, id) && !ids_has(&trip->batch->overdue, id))
		return 0;

	enum spool_status opened = record_open(&record, trip->spool, id, RECORD_WRITE);

	if (opened < 0)

		return spool_is_lost(opened) ? 0 : -1;
	load_live_state(trip->spool, &record.job);

	bool ours =
		text_equal(record.job.owner, trip->batch->owner) && shares_channel(trip, &record);

	for (size_t turn = 1; ours && turn <= record.job.turn_count && status == 0; turn++)
		if (job_turn(&record.job, turn)->delivery.state == DELIVERY_PENDING)
			status = pack_turn(trip, &record, turn);
	if (!ours)
		role_drop_claim(trip->spool, id);
	record_close(&record, NULL);
	return status;
}

static int write_receipt(struct trip *trip, struct push_item item, const char *error,
			 uint32_t chance)
{
	struct event event = { .type = EVENT_DELIVERED,
			       .delivery = { .turn = (int64_t)item.turn,
					     .to = trip->batch->owner,
					     .route = ROUTE_PUSH } };
	struct record record;
	int status = 0;
	enum spool_status opened = record_open(&record, trip->spool, item.id, RECORD_WRITE);

	if (opened < 0)

		return spool_is_lost(opened) ? 0 : -1;
	if (error)
		event = policy_miss(&record.job, item.turn, error, trip->spool->settings,
				    clock_wall(), chance);
	if (job_turn(&record.job, item.turn)->delivery.state == DELIVERY_PENDING)
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

/* A success that is not recorded would be pushed again, so that is worth waiting for room. */
static int write_receipts(struct trip *trip, const char *error)
{
	uint32_t chance = arc4random();

	for (size_t i = 0; i < trip->count; i++) {
		while (write_receipt(trip, trip->items[i], error, chance) < 0) {
			if (error || notify_aborted())
				return -1;
			clock_poll(NULL, 0, clock_steady() + SECOND);
		}
	}
	return 0;
}

int pusher_run(struct spool *spool, const struct push_batch *batch)
{
	struct trip trip = { .spool = spool, .batch = batch, .after_crash = batch->after_crash };
	int status = 0;

	log_role("courier");
	if (!role_take_pusher(spool, batch->owner))
		return 0;
	for (size_t i = 0; i < batch->jobs->count && !trip.full && status == 0; i++)
		status = pack(&trip, batch->jobs->items[i]);
	if (trip.after_crash)
		notify_end_leftovers(spool, batch->owner);
	if (trip.count) {
		char *error = notify_run(spool, batch->owner, &trip.channel, &trip.lines);

		status = write_receipts(&trip, error);
		free(error);
	}
	channel_free(&trip.channel);
	buffer_free(&trip.lines);
	free(trip.items);
	return status;
}
