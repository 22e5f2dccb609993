#include "spool/load.h"

#include <errno.h>

#include "base/log.h"
#include "spool/lineage.h"
#include "spool/lock.h"
#include "spool/progress.h"
#include "spool/readahead.h"

/* The keeper may have finished since the record was read: then it was not lost. */
static bool is_keeperless(struct spool *spool, const struct job *job)
{
	struct job again;

	if (job_state(job) != STATE_RUNNING || lock_held(spool, LOCK_KEEPER, job->id, NULL) ||
	    record_load(&again, spool, job->id, RECORD_PEEK) < 0)
		return false;

	bool same = job_state(&again) == STATE_RUNNING && again.attempt_count == job->attempt_count;

	job_free(&again);
	return same;
}

void load_live_state(struct spool *spool, struct job *job)
{
	if (job_parent(job) && job_settled(job) && !job_undelivered(job))
		job->owner = job_last_turn(job)->delivery.to;
	else
		job->owner = lineage_recipient(spool, job);
	job->keeperless = is_keeperless(spool, job);
	progress_load(spool, job);
}

int load_job(struct job *job, struct spool *spool, job_id id, enum record_mode mode)
{
	if (record_load(job, spool, id, mode) < 0)
		return -1;
	load_live_state(spool, job);
	return 0;
}

/* `loaded` is what came of loading the job. */
static int visit_loaded(struct spool *spool, int loaded, struct job *job,
			int (*visit)(void *context, struct job *job), void *context)
{
	if (loaded < 0) {
		if (errno != ENOENT)
			log_error();
		return 0;
	}
	load_live_state(spool, job);

	int status = visit(context, job);

	job_free(job);
	return status;
}

int load_listed(struct spool *spool, const struct ids *ids,
		int (*visit)(void *context, struct job *job), void *context)
{
	struct readahead *readahead = readahead_new(spool, ids);
	struct job job;
	int status = 0;

	for (size_t i = 0; i < ids->count && status == 0; i++)
		status = visit_loaded(spool, readahead_next(readahead, &job), &job, visit, context);
	readahead_free(readahead);
	return status;
}

int load_each(struct spool *spool, enum record_dir first, enum record_dir last,
	      int (*visit)(void *context, struct job *job), void *context)
{
	struct ids ids = { 0 };
	struct job job;
	int status = record_list(spool, first, last, &ids);

	for (size_t i = 0; i < ids.count && status == 0; i++)
		status = visit_loaded(spool, record_load(&job, spool, ids.items[i], RECORD_PEEK),
				      &job, visit, context);
	ids_free(&ids);
	return status;
}
