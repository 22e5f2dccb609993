#include "delivery/remaining.h"

#include "caller/scope.h"
#include "spool/lineage.h"
#include "spool/load.h"

static void set(struct census *census, job_id id, bool unsettled)
{
	census->count += unsettled - (index_get(&census->unsettled, id, 0) != NULL);
	if (unsettled)
		index_put(&census->unsettled, id, 0, census);
	else
		index_remove(&census->unsettled, id, 0);
}

static int note(void *context, struct job *job)
{
	struct census *census = context;

	set(census, job->id, !job_settled(job) && scope_owns(census->session, job));
	return 0;
}

void census_free(struct census *census)
{
	index_clear(&census->unsettled);
	census->count = 0;
	if (census->taken)
		journal_close(&census->journal);
	census->taken = false;
}

/* Returns false if the news is of a kind that can change many jobs at once. */
static bool follow(struct census *census, const struct news *news)
{
	struct spool *spool = &census->session->spool;
	struct job job;

	if (news->kind == NEWS_BATCH || news->kind == NEWS_LOST)
		return false;
	if (news->kind != NEWS_EVENT ||
	    (news->event != EVENT_QUEUED && news->event != EVENT_SETTLED))
		return true;
	if (sight_load(&job, spool, news->id, RECORD_READ) == 0)
		note(census, &job);
	job_free(&job);
	return !family_has_children(spool, news->id);
}

int64_t census_count(struct census *census)
{
	struct spool *spool = &census->session->spool;
	struct news news;

	while (census->taken && journal_next(&census->journal, spool, &news))
		if (!follow(census, &news))
			census_free(census);
	if (!census->taken) {
		census->taken = true;
		journal_open(&census->journal, spool, JOURNAL_END);
		sight_each(spool, SHELF_LIVE, SHELF_LIVE, note, census);
	}
	return census->count;
}
