#include "ops/event_list.h"

#include <bsd/stdlib.h>
#include <string.h>

#include "base/index.h"
#include "base/log.h"
#include "base/text.h"
#include "caller/scope.h"
#include "ops/record_cache.h"
#include "ops/spool_watch.h"
#include "spool/counter.h"
#include "spool/create.h"
#include "spool/line.h"
#include "spool/owner.h"

/* What later journal entries say about a job. Nothing else is known of a removed job. */
struct later_events {
	int64_t last_event; /* the cursor of its last event */
	bool removed, foreign;
};

struct reading {
	const struct event_list *list;
	struct caller *caller;
	struct record_cache records;
	struct ids damaged; /* the jobs that have been reported as damaged */

	/*
	 * A struct later_events for each job, from the journal up to the cursor `scanned_to`. The
	 * journal is read ahead in this way only when a record turns out to be missing.
	 */
	struct index later_by_job;
	int64_t scanned_to;
	struct arena arena;
};

/* The cursor to print. Inside a batch it also names the ids still to come: 10000042.7-9 */
static struct short_text cursor_text(const struct journal_entry *entry, job_id id)
{
	if (entry->kind == JOURNAL_BATCH && id < entry->last)
		return text_printf("%" PRId64 "." JOB_ID "-" JOB_ID, entry->cursor, id + 1,
				   entry->last);
	return text_printf("%" PRId64, entry->cursor);
}

/* Parses a cursor into an entry for the rest of its batch. The id is 0 if it is in no batch. */
static int parse_cursor(const char *text, const struct spool *spool, struct journal_entry *rest)
{
	*rest = (struct journal_entry){ .kind = JOURNAL_BATCH,
					.cursor = text ? JOURNAL_END : JOURNAL_START };
	if (!text || strcmp(text, CURSOR_NOW) == 0)
		return 0;

	char *copy = xstrdup(text), *ids = copy;
	const char *problem;

	rest->cursor = strtonum(strsep(&ids, "."), 0, INT64_MAX, &problem);

	bool valid = !problem;

	if (ids) {
		rest->id = id_parse(strsep(&ids, "-"));
		rest->last = ids ? id_parse(ids) : 0;
		valid = valid && rest->id && rest->id <= rest->last &&
			rest->last < counter_peek(spool).next;
	}
	free(copy);
	return valid ? 0 : error_set("'%s' is not a cursor; give one that events printed", text);
}

static bool is_foreign(const struct caller *caller, const struct journal_entry *removal)
{
	return !caller->all && removal->slug &&
	       strcmp(removal->slug, owner_slug(caller->owner).text) != 0;
}

/*
 * "queued" entries are skipped, because a submit that failed also leaves one and no record. They
 * are no proof that the job ever existed.
 */
static void note_later(struct reading *reading, const struct journal_entry *entry)
{
	reading->scanned_to = entry->cursor;
	if (entry->kind != JOURNAL_REMOVED &&
	    (entry->kind != JOURNAL_EVENT || entry->event == EVENT_QUEUED))
		return;

	struct later_events *known = index_get(&reading->later_by_job, entry->id, 0);

	if (!known) {
		known = arena_alloc(&reading->arena, sizeof(*known));
		index_put(&reading->later_by_job, entry->id, 0, known);
	}
	if (entry->kind == JOURNAL_EVENT) {
		known->last_event = entry->cursor;
	} else {
		known->removed = true;
		known->foreign = is_foreign(reading->caller, entry);
	}
}

static const struct later_events *find_later(struct reading *reading,
					     const struct journal_entry *entry)
{
	const struct spool *spool = &reading->caller->spool;
	const struct later_events *known = index_get(&reading->later_by_job, entry->id, 0);
	struct journal_reader ahead;
	struct journal_entry later;

	if (known && known->removed)
		return known;
	if (reading->scanned_to < entry->cursor)
		note_later(reading, entry);
	if (journal_open(&ahead, spool, reading->scanned_to) == 0)
		while (journal_next(&ahead, spool, &later) && later.kind != JOURNAL_GAP)
			note_later(reading, &later);
	journal_close(&ahead);
	return index_get(&reading->later_by_job, entry->id, 0);
}

/* Call before sleeping: jobs may change owner, or be removed, in the meantime. */
static void forget_jobs(struct reading *reading)
{
	record_cache_clear(&reading->records);
	index_clear(&reading->later_by_job);
	arena_free(&reading->arena);
	reading->scanned_to = 0;
}

static int emit_for_missing(struct reading *reading, const struct journal_entry *entry)
{
	struct short_text cursor = cursor_text(entry, entry->id);
	struct event_line line = { cursor.text, "removed", entry->at, .id = entry->id };
	bool wanted = entry->kind == JOURNAL_REMOVED && !is_foreign(reading->caller, entry);

	if (entry->kind == JOURNAL_EVENT) {
		const struct later_events *known = find_later(reading, entry);

		wanted = known && known->last_event == entry->cursor && !known->foreign;
		line.event = "collected";
	}
	return wanted ? reading->list->take(reading->list->context, &line) : 0;
}

static int emit(struct reading *reading, const struct journal_entry *entry,
		struct cached_record *cached)
{
	const struct record *record = &cached->record;
	struct short_text cursor = cursor_text(entry, record->job.id);
	struct event_line line = { cursor.text, event_names[entry->event], entry->at,
				   .id = record->job.id };
	size_t offset = (size_t)entry->offset, length;

	if (entry->kind == JOURNAL_BATCH) {
		line.event = event_names[EVENT_QUEUED];
		line.at = record->job.created_at;
	} else if (record->job.spec.quiescent && entry->event == EVENT_QUEUED) {
		/* A team's notice is settled by the line after, in the same write. */
		line_next(&record->text, &offset, &length);
		line.event = event_names[EVENT_SETTLED];
	}
	line.turn = replay_until(&cached->replay, record, offset);
	cached->replay.job.owner = record->job.owner;
	line.job = &cached->replay.job;
	return reading->list->take(reading->list->context, &line);
}

/* Reports a damaged record once and goes on, so that it does not hide other jobs' changes. */
static int skip_damaged(struct reading *reading, job_id id, enum spool_status status)
{
	if (status != SPOOL_DAMAGED)
		return -1;
	if (!ids_has(&reading->damaged, id)) {
		ids_add(&reading->damaged, id);
		log_error();
	}
	return 0;
}

/* A journal entry is written before its change, so check in the record that the change was made. */
static int confirm(struct reading *reading, const struct journal_entry *entry, job_id id)
{
	struct caller *caller = reading->caller;
	struct cached_record *cached;
	int status = 0;

	if (entry->kind == JOURNAL_REMOVED)
		record_cache_drop(&reading->records, id);

	enum spool_status opened = record_cache_open(&reading->records, id, entry->offset, &cached);

	if (opened < 0)
		return opened == SPOOL_MISSING ? emit_for_missing(reading, entry)
					       : skip_damaged(reading, id, opened);

	bool made = entry->kind == JOURNAL_EVENT
			    ? record_holds(&cached->record, entry->offset, entry->at, entry->event)
			    : entry->kind == JOURNAL_BATCH;

	if (made && (caller->all || scope_owns(caller, &cached->record.job)))
		status = emit(reading, entry, cached);
	record_cache_release(&reading->records, cached, entry->offset);
	return status;
}

static int handle_entry(struct reading *reading, const struct journal_entry *entry)
{
	struct spool *spool = &reading->caller->spool;
	int status = 0;

	switch (entry->kind) {
	case JOURNAL_EVENT:
	case JOURNAL_REMOVED:
		return confirm(reading, entry, entry->id);
	case JOURNAL_BATCH:
		status = spool->unwritable ? 0 : create_await_batch(spool);
		for (job_id id = entry->id; id <= entry->last && status == 0; id++)
			status = confirm(reading, entry, id);
		return status;
	case JOURNAL_GAP:
		return error_set("the next events were collected before they could be read; "
				 "start again without a cursor");
	default:
		return 0;
	}
}

int event_list_run(const struct event_list *list, struct caller *caller)
{
	struct reading reading = { .list = list,
				   .caller = caller,
				   .records.spool = &caller->spool };
	struct spool_watch watch;
	struct journal_entry entry;

	if (parse_cursor(list->since, &caller->spool, &entry) < 0)
		return -1;

	int status = spool_watch_open(&watch, caller, entry.cursor);

	if (status == 0 && entry.id)
		status = handle_entry(&reading, &entry);
	while (status == 0) {
		if (spool_watch_next(&watch, &entry)) {
			status = handle_entry(&reading, &entry);
			continue;
		}
		if (!list->follow)
			break;
		forget_jobs(&reading);
		status = spool_watch_sleep(&watch, NEVER);
	}
	forget_jobs(&reading);
	ids_free(&reading.damaged);
	spool_watch_close(&watch);
	return status;
}
