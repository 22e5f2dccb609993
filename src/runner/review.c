#include "runner/review.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "job/dependency.h"
#include "job/policy.h"
#include "spool/group.h"
#include "spool/journal.h"
#include "spool/lineage.h"
#include "spool/owner.h"

enum {
	REVIEW_DELAY = 500 /* after one that failed */
};

/* A change that the review calls for. It is made afterwards, under the record's write lock. */
struct finding {
	struct stop stop;
	enum job_reason failure; /* why its queued turn fails */
	const char *error;
	bool misplaced;
	bool keep; /* in the job table */
};

static void note_interest(struct job_table *table, job_id awaited, job_id id)
{
	index_put(&table->interests, awaited, id, table);
}

/* Returns an enum dependency, or a spool_status. */
static int check_dependency(struct job_table *table, struct job *job, size_t position,
			    struct finding *finding)
{
	job_id id = job->spec.after.items[position];
	enum job_state state;
	struct job other;
	enum spool_status loaded = record_load(&other, table->spool, id, RECORD_READ);

	if (loaded < 0 && !spool_is_lost(loaded))
		return loaded;

	enum dependency result = dependency_judge(job, position, &other, &state);
	size_t turn = job_after_turn(&job->spec, position);

	job_free(&other);
	if (result == DEPENDENCY_PENDING)
		note_interest(table, id, job->id);
	if (result == DEPENDENCY_FAILED) {
		finding->failure = REASON_DEPENDENCY;
		finding->error = arena_printf(&job->arena,
					      "it was to run after job " JOB_ID "%s, which %s%s",
					      id, turn ? text_printf(".%zu", turn).text : "",
					      state == STATE_FAILED ? "" : "was ",
					      state ? state_names[state] : "removed or damaged");
	}
	return (int)result;
}

/*
 * Returns 1 if the job may start, 0 if not, or a spool_status. Only the dependencies that have
 * changed are read, or the cost would be quadratic. One that was met may have been resumed since,
 * so all are read once more before the answer is yes.
 */
static int check_dependencies(struct job_table *table, struct job_entry *entry, struct job *job,
			      struct finding *finding)
{
	const struct ids *after = &job->spec.after;
	bool *met = index_get(&table->met, job->id, 0), fresh = !met;

	if (!after->count || !dependency_applies(job))
		return 1;
	if (fresh) {
		met = xcalloc(after->count, sizeof(bool));
		index_put(&table->met, job->id, 0, met);
	}
	entry->awaited = 0;
	for (size_t i = 0; i < after->count && !finding->failure; i++) {
		bool unchanged = !fresh && index_get(&table->interests, after->items[i], job->id);
		int result = met[i]	 ? DEPENDENCY_MET
			     : unchanged ? DEPENDENCY_PENDING
					 : check_dependency(table, job, i, finding);

		if (result < 0)
			return result;
		met[i] = result == DEPENDENCY_MET;
		entry->awaited += !met[i];
	}
	if (entry->awaited || finding->failure)
		return 0;
	job_table_forget_met(table, job->id);
	return fresh ? 1 : check_dependencies(table, entry, job, finding);
}

/* The key of the job's group among the table's interests. It is negative, unlike any job's id. */
static job_id group_key(const struct job *job)
{
	const char *name = job->spec.group.name;

	return -1 -
	       (job_id)(text_hash((uint64_t)owner_hash(job->spec.owner), name, strlen(name)) >> 2);
}

static void check_halt(struct job_table *table, struct job *job, struct finding *finding)
{
	if (!job->spec.group.halt || !dependency_applies(job))
		return;
	note_interest(table, group_key(job), job->id);
	if (group_has_halted(table->spool, job)) {
		finding->failure = REASON_HALT;
		finding->error = GROUP_HALTED;
	}
}

static int review_queued(struct scheduler *scheduler, struct job_entry *entry, struct job *job,
			 struct finding *finding)
{
	struct job_table *table = scheduler->table;
	msec wall = clock_wall(), now = clock_steady();
	msec time_left = policy_time_left(job, wall), queue_left = policy_queue_left(job, wall);
	msec left = clock_earlier(time_left, queue_left), delay = policy_delay_left(job, wall);
	int ready = check_dependencies(table, entry, job, finding);

	if (ready >= 0 && !finding->failure)
		check_halt(table, job, finding);
	if (ready < 0 || finding->failure)
		return ready;
	if (time_left <= 0) {
		finding->failure = REASON_TIMEOUT;
		finding->error = arena_printf(&job->arena, "it went past --timeout %s",
					      units_duration(job->spec.timeout).text);
	} else if (queue_left <= 0) {
		finding->failure = REASON_EXPIRED;
		finding->error = arena_printf(&job->arena, "it was queued for over %s",
					      units_duration(job->spec.queue_timeout).text);
	} else if (delay > 0) {
		left = clock_earlier(left, delay);
	} else if (ready) {
		scheduler_enqueue(scheduler, entry, job);
	}
	if (left != NEVER && left > 0)
		job_table_review_by(table, job->id, now + left);
	return 0;
}

static int review_work(struct scheduler *scheduler, struct job_entry *entry, struct job *job,
		       struct finding *finding)
{
	bool kept = scheduler_is_kept(scheduler, job);

	finding->keep = kept || !job_settled(job);
	usage_limits_update(&scheduler->usage_limits, job);
	if (group_is_halted_by(job))
		job_table_review_dependants(scheduler->table, group_key(job));
	if (job_settled(job))
		return 0;
	if (!job_cancelled(job) &&
	    lineage_must_cancel(scheduler->table->spool, job, &finding->stop))
		return 0;
	finding->stop.reason = REASON_NONE;
	if (kept)
		return 0;
	if (job_state(job) == STATE_QUEUED)
		return review_queued(scheduler, entry, job, finding);
	scheduler_recover(scheduler, job);
	return 0;
}

static uint64_t hash_with_end(uint64_t hash, const char *text)
{
	return text_hash(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

static int review_notices(struct job_entry *entry, struct record *record, struct finding *finding)
{
	const struct job *job = &record->job;
	struct notice_id oldest = { 0 };
	struct channel channel;
	bool pending = false;

	while (!pending && notice_id_next_due(job, &oldest))
		pending = notice_id_delivery(job, oldest)->state == DELIVERY_PENDING;

	int found = pending ? lineage_channel(record, &channel) : 0;

	job_table_set_push(entry, found > 0 ? notice_id_time(job, oldest) : 0);
	if (found <= 0)
		return found;
	finding->keep = true;
	entry->push.channel =
		hash_with_end(hash_with_end(TEXT_HASH_START, channel.command), channel.directory);
	entry->push.due_at =
		clock_steady() + policy_push_left(notice_id_delivery(job, oldest),
						  record->spool->settings, clock_wall());
	channel_free(&channel);
	return 0;
}

static int examine(struct scheduler *scheduler, struct job_entry *entry, struct record *record,
		   struct finding *finding)
{
	struct job_table *table = scheduler->table;
	struct job *job = &record->job;

	/* Note the interest in its ancestors before reading them, so that no change is missed. */
	for (size_t i = 0;
	     i < job->spec.lineage.count && (!job_settled(job) || job_undelivered(job)); i++)
		note_interest(table, job->spec.lineage.items[i], job->id);
	job_table_assign(table, entry, job_table_owner(table, lineage_recipient(table->spool, job)),
			 !job_settled(job));
	finding->misplaced = record_misplaced(record);

	int status = review_work(scheduler, entry, job, finding);

	return status < 0 ? status : review_notices(entry, record, finding);
}

/* `seen` is the job as it was reviewed. If it has changed since, another review follows. */
static int act(struct spool *spool, const struct job *seen, const struct finding *finding)
{
	struct event event = { .type = EVENT_SETTLED, .ending = ending_for(finding->failure) };
	struct record record;
	int status = 0;

	if (finding->stop.reason)
		return lineage_stop(spool, seen->id, finding->stop, NULL);
	if (!finding->failure && !finding->misplaced)
		return 0;

	enum spool_status opened = record_open(&record, spool, seen->id, RECORD_WRITE);

	if (opened < 0)
		return opened;
	event.ending.outcome.error = finding->error;
	if (finding->failure && job_state(&record.job) == STATE_QUEUED &&
	    record.job.turn_count == seen->turn_count)
		status = record_append(&record, event);
	record_close(&record, NULL);
	return status;
}

void review_job(struct scheduler *scheduler, job_id id)
{
	struct job_table *table = scheduler->table;
	struct job_entry *entry = job_table_entry(table, id);
	struct finding finding = { 0 };
	struct record record;
	struct job job = { 0 };

	scheduler_dequeue(scheduler, entry);

	int status = record_open(&record, table->spool, id, RECORD_READ);

	if (status == 0) {
		status = examine(scheduler, entry, &record, &finding);
		record_close(&record, &job);
	}
	if (status >= 0)
		status = act(table->spool, &job, &finding);

	job_free(&job);
	if (status < 0 && status != SPOOL_MISSING && status != SPOOL_BUSY)
		log_error();
	if (status < 0 && !spool_is_lost(status)) {
		job_table_review_by(table, id, clock_steady() + REVIEW_DELAY);
	} else if (status < 0) {
		scheduler_poke(scheduler, id, false);
		usage_limits_forget(&scheduler->usage_limits, id);
		job_table_review_dependants(table, id);
		job_table_drop(table, entry);
		if (status == SPOOL_DAMAGED)
			journal_announce(table->spool, (struct journal_entry){
							       .kind = JOURNAL_DAMAGED, .id = id });
	} else if (!finding.keep) {
		job_table_drop(table, entry);
	}
}
