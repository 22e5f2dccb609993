#include "delivery/remaining.h"

#include "caller/scope.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/owner.h"

static void set(struct remaining *remaining, job_id id, bool unsettled)
{
	remaining->count += unsettled - (index_get(&remaining->unsettled, id, 0) != NULL);
	if (unsettled)
		index_put(&remaining->unsettled, id, 0, remaining);
	else
		index_remove(&remaining->unsettled, id, 0);
}

static int note(void *context, struct job *job)
{
	struct remaining *remaining = context;

	set(remaining, job->id, !job_settled(job) && scope_owns(remaining->caller, job));
	return 0;
}

static void reread(struct remaining *remaining, job_id id)
{
	struct job job;

	if (load_job(&job, &remaining->caller->spool, id, RECORD_READ) == 0)
		note(remaining, &job);
	job_free(&job);
}

/* A writer may have announced a change before the journal was opened, and not yet have made it. */
static int note_first(void *context, struct job *job)
{
	struct remaining *remaining = context;

	note(remaining, job);
	if (remaining->exact && index_get(&remaining->unsettled, job->id, 0))
		reread(remaining, job->id);
	return 0;
}

void remaining_free(struct remaining *remaining)
{
	index_clear(&remaining->unsettled);
	remaining->count = 0;
	if (remaining->counted)
		journal_close(&remaining->journal);
	remaining->counted = false;
}

/* Applies one journal entry. Returns false if it may have changed many jobs at once. */
static bool follow(struct remaining *remaining, const struct journal_entry *entry)
{
	if (entry->kind == JOURNAL_BATCH || entry->kind == JOURNAL_GAP)
		return false;
	if (entry->kind != JOURNAL_EVENT ||
	    (entry->event != EVENT_QUEUED && entry->event != EVENT_SETTLED))
		return true;
	reread(remaining, entry->id);
	return !lineage_has_children(&remaining->caller->spool, entry->id);
}

int64_t remaining_count(struct remaining *remaining)
{
	struct spool *spool = &remaining->caller->spool;
	struct journal_entry entry;

	while (remaining->counted && journal_next(&remaining->journal, spool, &entry))
		if (!follow(remaining, &entry))
			remaining_free(remaining);
	if (!remaining->counted) {
		remaining->counted = true;
		journal_open(&remaining->journal, spool, JOURNAL_END);
		load_each(spool, DIR_LIVE, DIR_LIVE, note_first, remaining);
	}
	return remaining->count;
}

int remaining_has_team_notice(const struct caller *caller)
{
	struct owner owner;
	int status = owner_load(&owner, &caller->spool, caller->owner);
	bool owed = owner.team && owner.worked;

	owner_free(&owner);
	return status < 0 ? -1 : owed;
}
