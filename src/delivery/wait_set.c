#include "delivery/wait_set.h"

#include <stdlib.h>
#include <sys/param.h>

#include "ops/askers.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/role.h"
#include "view/facts.h"

enum {
	LOCK_TIMEOUT = 200 /* so that a stopped writer cannot make a wait outlast its timeout */
};

static void set_holds_push(struct wait_set *set, struct awaited *item, bool holds)
{
	set->pushes_held += (size_t)holds - (size_t)item->holds_push;
	item->holds_push = holds;
}

static void add_cost(struct wait_tally *tally, const struct job *job, size_t turn)
{
	int64_t cost = job_progress(job, turn, turn).usage.cost;

	tally->cost += cost == UNKNOWN ? 0 : cost;
}

static void count_settled(struct wait_set *set, const struct job *job, size_t number)
{
	const struct turn *turn = job_turn(job, number);

	set->settled++;
	set->tally.failed += turn_urgency(turn) == URGENCY_FAILED;
	set->tally.cancelled += turn_urgency(turn) == URGENCY_CANCELLED;
	add_cost(&set->tally, job, number);
	if (turn->outcome.state == STATE_COMPLETED && turn->started_at) {
		set->completed++;
		set->completed_time += facts_duration(turn, 0);
	}
}

static void update_item(struct wait_set *set, struct awaited *item, struct record *record)
{
	const struct job *job = &record->job;
	const struct turn *turn = job_turn(job, item->target.turn);
	struct channel channel = { 0 };

	set->asking -= item->asking;
	item->asking = item->owned && !turn_settled(turn) && job_open_question(job);
	set->asking += item->asking;
	item->dependent = job->spec.after.count && turn->outcome.state == STATE_QUEUED;
	item->undelivered = item->target.pinned && !item->asking ? turn_undelivered(turn)
								 : job_undelivered(job);

	/* A settled turn that is alone in the set is handed over at once, so it holds no push. */
	set_holds_push(set, item,
		       item->owned && item->undelivered &&
			       (set->count > 1 || !turn_settled(turn)) &&
			       lineage_channel(record, &channel) > 0);
	channel_free(&channel);
	if (item->settled || !turn_settled(turn))
		return;
	count_settled(set, job, item->target.turn);
	item->settled = true;
	item->suppressed = turn->delivery.state == DELIVERY_SUPPRESSED;
	item->urgency = turn_urgency(turn);
	if (!item->target.pinned && job_urgency(job) < item->urgency)
		item->urgency = job_urgency(job);
	item->ended_at = turn->ended_at;
	item->exit_status = job_exit_status(job, turn);
}

static int reread(struct wait_set *set, job_id id)
{
	struct spool *spool = &set->caller->spool;
	struct record record = { .fd = -1 };
	int status = 0;

	for (struct index_item *at = index_from(&set->positions, id); at && at->major == id;
	     at = index_next(at)) {
		struct awaited *item = &set->items[at->minor];

		if (item->handed || item->settled)
			continue;
		spool->lock_timeout = LOCK_TIMEOUT;
		if (record.fd < 0)
			status = record_open(&record, spool, id, RECORD_READ);
		spool->lock_timeout = 0;
		if (status < 0)
			break;
		update_item(set, item, &record);
	}
	record_close(&record, NULL);
	if (status == SPOOL_BUSY)
		ids_add(&set->unread, id);
	return status < 0 && status != SPOOL_BUSY ? -1 : 0;
}

static void add_item(struct wait_set *set, const struct job *job, struct target target)
{
	for (struct index_item *at = index_from(&set->positions, job->id);
	     at && at->major == job->id; at = index_next(at))
		if (set->items[at->minor].target.turn == target.turn)
			return;

	bool owned = scope_owns(set->caller, job);

	if (owned)
		role_hold_push(&set->caller->spool, job->id);
	index_put(&set->positions, job->id, (int64_t)set->count, NULL);
	*APPEND(set->items, set->count) = (struct awaited){
		.target = target,
		.settled_before = job->turn_count - !job_settled(job),
		.owned = owned,
		.undelivered = job_undelivered(job),
	};

	/* The job is read again, under its lock, now that the hold is in place. */
	ids_add(&set->unread, job->id);
}

int wait_set_add(struct wait_set *set, struct target target)
{
	struct job job;

	if (load_job(&job, &set->caller->spool, target.id, RECORD_PEEK) < 0)
		return -1;
	add_item(set, &job, target);
	job_free(&job);
	return 0;
}

static int add_if_reached(void *context, struct job *job)
{
	struct wait_set *set = context;

	if (scope_reaches(set->caller, job) && (!job_settled(job) || job_undelivered(job)))
		add_item(set, job, (struct target){ job->id, job->turn_count, false });
	return 0;
}

int wait_set_add_all(struct wait_set *set)
{
	return load_each(&set->caller->spool, DIR_LIVE, DIR_UNREAD, add_if_reached, set);
}

static int add_if_inherited(void *context, struct job *job)
{
	struct wait_set *set = context;

	for (size_t i = 0; i < job->spec.lineage.count; i++) {
		const struct index_item *at =
			index_from(&set->positions, job->spec.lineage.items[i]);

		if (at && at->major == job->spec.lineage.items[i])
			return add_if_reached(set, job);
	}
	return 0;
}

int wait_set_add_inherited(struct wait_set *set)
{
	struct spool *spool = &set->caller->spool;
	bool any = false;

	for (; set->inherited_checked < set->count; set->inherited_checked++)
		any = any ||
		      lineage_has_children(spool, set->items[set->inherited_checked].target.id);
	return any ? load_each(spool, DIR_LIVE, DIR_UNREAD, add_if_inherited, set) : 0;
}

static void mark_unsettled(struct wait_set *set, struct ids *changed)
{
	for (size_t i = 0; i < set->count; i++)
		if (!set->items[i].settled)
			ids_add(changed, set->items[i].target.id);
}

/* The job's turn that the set still waits for, or 0. */
static size_t awaited_turn(struct wait_set *set, job_id id)
{
	for (struct index_item *at = index_from(&set->positions, id); at && at->major == id;
	     at = index_next(at))
		if (!set->items[at->minor].settled)
			return set->items[at->minor].target.turn;
	return 0;
}

/* An asker that is itself waited for is left out, since its own item has the question. */
static void find_askers(struct wait_set *set)
{
	struct ids dependents = { 0 }, askers = { 0 };

	for (size_t i = 0; i < set->count; i++)
		if (set->items[i].dependent)
			ids_add(&dependents, set->items[i].target.id);
	askers_find(&askers, set->caller, &dependents);
	set->askers.count = 0;
	for (size_t i = 0; i < askers.count; i++)
		if (!awaited_turn(set, askers.items[i]))
			ids_add(&set->askers, askers.items[i]);
	ids_free(&askers);
	ids_free(&dependents);
}

int wait_set_update(struct wait_set *set, struct spool_watch *watch)
{
	struct ids changed = set->unread;
	struct journal_entry entry;
	bool askers_changed = changed.count || set->askers.count;
	int status = 0;

	set->unread = (struct ids){ 0 };
	while (spool_watch_next(watch, &entry)) {
		askers_changed = askers_changed || entry.kind == JOURNAL_GAP ||
				 (entry.kind == JOURNAL_EVENT && entry.event == EVENT_ASKED);
		if (entry.kind == JOURNAL_GAP)
			mark_unsettled(set, &changed);
		else if (entry.kind == JOURNAL_REMOVED || entry.kind == JOURNAL_DAMAGED ||
			 (entry.kind == JOURNAL_EVENT &&
			  (entry.event == EVENT_SETTLED || entry.event == EVENT_ASKED ||
			   entry.event == EVENT_ANSWERED)))
			ids_add(&changed, entry.id);
	}

	for (size_t i = 0; i < changed.count && status == 0; i++)
		status = reread(set, changed.items[i]);
	if (status == 0 && askers_changed)
		find_askers(set);
	ids_free(&changed);
	return status;
}

/* Each turn is taken to last as long as the mean, and as many to run at once as do now. */
struct wait_tally wait_set_tally(struct wait_set *set)
{
	struct spool *spool = &set->caller->spool;
	struct wait_tally tally = set->tally;
	msec mean = set->completed ? set->completed_time / (msec)set->completed : 0;
	msec now = clock_wall(), work_left = 0, longest = 0;
	struct ids kept = { 0 };

	role_list_kept_jobs(spool, &kept);
	for (size_t i = 0; i < kept.count; i++) {
		size_t number = awaited_turn(set, kept.items[i]);
		struct job job;

		if (!number || load_job(&job, spool, kept.items[i], RECORD_PEEK) < 0)
			continue;

		msec left = MAX(mean - facts_duration(job_turn(&job, number), now), 0);

		tally.running++;
		add_cost(&tally, &job, number);
		work_left += left;
		longest = MAX(longest, left);
		job_free(&job);
	}
	ids_free(&kept);

	msec queued = (msec)(set->count - set->settled - tally.running);

	if (tally.running)
		tally.time_left = MAX((work_left + queued * mean) / (msec)tally.running,
				      queued ? mean : longest);
	return tally;
}

void wait_set_release(struct wait_set *set, struct awaited *item)
{
	set_holds_push(set, item, false);
	role_release_push(&set->caller->spool, item->target.id);
}

void wait_set_free(struct wait_set *set)
{
	index_clear(&set->positions);
	free(set->items);
	ids_free(&set->unread);
	ids_free(&set->askers);
}
