#include "ops/listing.h"

#include <stdlib.h>

#include "base/text.h"
#include "ops/occupancy.h"
#include "spool/counter.h"
#include "spool/history.h"
#include "spool/load.h"

enum {
	/*
	 * The latest jobs are found by probing ids downwards. After this many missing ids, most old
	 * jobs must have been removed, and listing the directory is cheaper.
	 */
	GAPS_PROBED = 200
};

static int add_latest_of_all(struct spool *spool, struct ids *ids)
{
	struct ids done = { 0 };
	job_id id = counter_peek(spool).next;
	size_t found = 0;

	for (size_t gaps = 0; --id > 0 && found < LISTING_LATEST && gaps < GAPS_PROBED;) {
		bool exists = record_exists(spool, id);

		if (exists)
			ids_add(ids, id);
		found += exists;
		gaps += !exists;
	}

	int status = id > 0 && found < LISTING_LATEST
			     ? record_list(spool, DIR_DONE, DIR_DONE, &done)
			     : 0;

	for (size_t i = done.count; i-- > 0 && found < LISTING_LATEST;) {
		if (done.items[i] <= id) {
			ids_add(ids, done.items[i]);
			found++;
		}
	}
	ids_free(&done);
	return status;
}

/*
 * Adds the caller's latest jobs to `ids`, and its earlier ones to `older`. An owner's jobs are
 * known from its history, which is short: finding the rest would mean reading every record.
 */
static int add_latest(struct listing *listing, struct caller *caller, struct ids *ids,
		      struct ids *older)
{
	struct history history;

	if (caller->all && listing->counts_older &&
	    record_list(&caller->spool, DIR_DONE, DIR_DONE, older) < 0)
		return -1;
	if (caller->all)
		return add_latest_of_all(&caller->spool, ids);
	history_load(&history, &caller->spool, caller->owner);
	for (size_t i = history.count; i-- > 0;)
		if (!history.items[i].collected)
			ids_add(ids->count < LISTING_LATEST ? ids : older, history.items[i].id);
	listing->older_is_minimum = history.count == HISTORY_LENGTH && !history.items[0].collected;
	history_free(&history);
	ids_sort(older);
	return 0;
}

/* Both lists are sorted. */
static size_t count_missing(const struct ids *ids, const struct ids *from)
{
	size_t missing = 0;

	for (size_t i = 0, at = 0; i < ids->count; i++) {
		while (at < from->count && from->items[at] < ids->items[i])
			at++;
		missing += at == from->count || from->items[at] != ids->items[i];
	}
	return missing;
}

static bool wants_settled(const struct listing_filter *filter)
{
	for (enum job_state state = STATE_COMPLETED; state < STATE_COUNT; state++)
		if (filter->states[state])
			return true;
	return false;
}

/* Adds the ids of the records to look at, sorted. */
static int choose(struct listing *listing, struct caller *caller, struct ids *ids)
{
	const struct listing_filter *filter = listing->filter;
	struct spool *spool = &caller->spool;
	struct ids older = { 0 };

	if (filter && filter->by_id) {
		ids_add_all(ids, &filter->ids);
		return 0;
	}
	if (filter && filter->by_state)
		return record_list(spool, DIR_LIVE, wants_settled(filter) ? DIR_DONE : DIR_LIVE,
				   ids);

	int status =
		listing->extent == EXTENT_RECENT ? add_latest(listing, caller, ids, &older) : 0;

	if (status == 0)
		status = record_list(spool, DIR_LIVE,
				     listing->extent == EXTENT_ALL ? DIR_DONE : DIR_UNREAD, ids);
	listing->older = count_missing(&older, ids);
	ids_free(&older);
	return status;
}

struct walk {
	struct listing *listing;
	struct caller *caller;
	struct occupancy occupancy;
};

static int visit(void *context, struct job *job)
{
	static const struct listing_filter no_filter;
	struct walk *walk = context;
	struct listing *listing = walk->listing;
	struct caller *caller = walk->caller;
	const struct listing_filter *filter = listing->filter ? listing->filter : &no_filter;

	if (!filter->by_id && !scope_lists(caller, job)) {
		/* A job that lists is not told about itself or its ancestors. */
		if (job_settled(job) || job->id == caller->inside.id ||
		    ids_has(&caller->inside.spec.lineage, job->id))
			return 0;
		listing->others++;
		return listing->visit_other ? listing->visit_other(listing->context, job) : 0;
	}
	if (filter->by_state && !filter->states[job_state(job)]) {
		listing->in_other_states++;
		return 0;
	}
	if (listing->extent == EXTENT_OPEN && !filter->by_id && !filter->by_state &&
	    job_settled(job) && !job_undelivered(job))
		return 0;
	occupancy_explain(&walk->occupancy, &caller->spool, job);
	return listing->visit(listing->context, job);
}

int listing_run(struct listing *listing, struct caller *caller)
{
	struct walk walk = { .listing = listing, .caller = caller };
	struct ids ids = { 0 };

	listing->others = listing->in_other_states = 0;

	int status = choose(listing, caller, &ids);

	if (status == 0)
		status = load_listed(&caller->spool, &ids, visit, &walk);
	occupancy_free(&walk.occupancy);
	ids_free(&ids);
	return status;
}

int listing_filter_jobs(struct listing_filter *filter, struct caller *caller,
			const struct list *operands)
{
	for (size_t i = 0; i < operands->count; i++) {
		struct target target;

		if (scope_find(caller, operands->items[i], PURPOSE_LOOK, &target, NULL) < 0)
			return -1;
		if (target.pinned)
			return error_set(
				"a listing has whole jobs; for one turn, see errand show %s",
				operands->items[i]);
		ids_add(&filter->ids, target.id);
		filter->by_id = true;
	}
	ids_sort(&filter->ids);
	return 0;
}

static int no_such_state(const char *name)
{
	struct list known = { 0 };

	for (enum job_state state = STATE_QUEUED; state < STATE_COUNT; state++)
		list_add(&known, state_names[state]);

	char *all = list_join(&known, ", ");

	error_set("'%s' is not a state; use %s", name, all);
	free(all);
	list_free(&known);
	return -1;
}

int listing_filter_states(struct listing_filter *filter, const struct list *names)
{
	filter->by_state = true;
	for (size_t i = 0; i < names->count; i++) {
		int state = text_find(state_names, STATE_COUNT, names->items[i]);

		if (state < 0)
			return no_such_state(names->items[i]);
		filter->states[state] = true;
	}
	return names->count ? 0 : no_such_state("");
}

void listing_filter_free(struct listing_filter *filter)
{
	ids_free(&filter->ids);
}

static int add_id(void *context, struct job *job)
{
	ids_add(context, job->id);
	return 0;
}

static struct summary copy_summary(struct summary summary, struct arena *arena)
{
	const char **texts[] = { &summary.name,	  &summary.key,	     &summary.title,
				 &summary.intent, &summary.category, &summary.agent,
				 &summary.session };

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		*texts[i] = arena_strdup(arena, *texts[i]);
	return summary;
}

int listing_history(struct caller *caller, struct summary **summaries, size_t *count,
		    struct arena *arena)
{
	struct history history;
	struct ids ids = { 0 };

	/* The history file lacks the jobs that the caller inherited from a child. */
	int status = listing_run(
		&(struct listing){ .extent = EXTENT_OPEN, .visit = add_id, .context = &ids },
		caller);

	history_load(&history, &caller->spool, caller->owner);
	for (size_t i = 0; i < history.count; i++)
		ids_add(&ids, history.items[i].id);
	ids_sort(&ids);
	*summaries = NULL;
	*count = 0;
	for (size_t i = ids.count > HISTORY_LENGTH ? ids.count - HISTORY_LENGTH : 0, past = 0;
	     i < ids.count; i++) {
		struct job job;

		while (past < history.count && history.items[past].id < ids.items[i])
			past++;
		if (record_load(&job, &caller->spool, ids.items[i], RECORD_PEEK) == 0)
			*APPEND(*summaries, *count) = job_summarize(&job, arena);
		else if (past < history.count && history.items[past].id == ids.items[i] &&
			 history.items[past].collected)
			*APPEND(*summaries, *count) = copy_summary(history.items[past], arena);
		job_free(&job);
	}
	history_free(&history);
	ids_free(&ids);
	return status;
}
