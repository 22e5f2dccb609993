#include "spool/load.h"

#include "base/log.h"
#include "spool/lineage.h"
#include "spool/lock.h"
#include "spool/progress.h"

/* Read the record again if the keeper is gone: it may have ended the turn properly meanwhile. */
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

enum spool_status load_job(struct job *job, struct spool *spool, job_id id, enum record_mode mode)
{
	enum spool_status status = record_load(job, spool, id, mode);

	if (status == SPOOL_OK)
		load_live_state(spool, job);
	return status;
}

int load_listed(struct spool *spool, const struct ids *ids,
		int (*visit)(void *context, struct job *job), void *context)
{
	int status = 0;

	for (size_t i = 0; i < ids->count && status == 0; i++) {
		struct job job;
		enum spool_status loaded = load_job(&job, spool, ids->items[i], RECORD_PEEK);

		if (loaded == SPOOL_OK)
			status = visit(context, &job);
		else if (loaded != SPOOL_MISSING)
			log_error();
		job_free(&job);
	}
	return status;
}

int load_each(struct spool *spool, enum record_dir first, enum record_dir last,
	      int (*visit)(void *context, struct job *job), void *context)
{
	struct ids ids = { 0 };
	int status = record_list(spool, first, last, &ids);

	if (status == 0)
		status = load_listed(spool, &ids, visit, context);
	ids_free(&ids);
	return status;
}
