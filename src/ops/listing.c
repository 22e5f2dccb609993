#include "ops/listing.h"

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

static int add_latest(struct caller *caller, struct ids *ids)
{
	struct history history;
	size_t found = 0;

	if (caller->all)
		return add_latest_of_all(&caller->spool, ids);
	history_load(&history, &caller->spool, caller->owner);
	for (size_t i = history.count; i-- > 0 && found < LISTING_LATEST;) {
		if (!history.items[i].collected) {
			ids_add(ids, history.items[i].id);
			found++;
		}
	}
	history_free(&history);
	return 0;
}

struct walk {
	struct listing *listing;
	struct caller *caller;
	struct occupancy occupancy;
};

static int visit(void *context, struct job *job)
{
	struct walk *walk = context;
	struct listing *listing = walk->listing;
	struct caller *caller = walk->caller;

	if (!scope_lists(caller, job)) {
		/* A job that lists is not told about itself or its ancestors. */
		if (job_settled(job) || job->id == caller->inside.id ||
		    ids_has(&caller->inside.spec.lineage, job->id))
			return 0;
		listing->others++;
		return listing->visit_other ? listing->visit_other(listing->context, job) : 0;
	}
	if (listing->extent == EXTENT_OPEN && job_settled(job) && !job_undelivered(job))
		return 0;
	occupancy_explain(&walk->occupancy, &caller->spool, job);
	return listing->visit(listing->context, job);
}

int listing_run(struct listing *listing, struct caller *caller)
{
	struct walk walk = { .listing = listing, .caller = caller };
	struct ids ids = { 0 };
	int status = listing->extent == EXTENT_RECENT ? add_latest(caller, &ids) : 0;

	listing->others = 0;
	if (status == 0)
		status = record_list(&caller->spool, DIR_LIVE,
				     listing->extent == EXTENT_ALL ? DIR_DONE : DIR_UNREAD, &ids);
	if (status == 0)
		status = load_listed(&caller->spool, &ids, visit, &walk);
	occupancy_free(&walk.occupancy);
	ids_free(&ids);
	return status;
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

	/*
	 * Include jobs that the caller inherited from a child: its history file does not have them.
	 */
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
