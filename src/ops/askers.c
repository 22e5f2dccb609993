#include "ops/askers.h"

#include "base/index.h"
#include "job/dependency.h"
#include "spool/load.h"
#include "spool/role.h"

/* A question is in the journal before it is in the record, so only a locked read is sure of it. */
static bool is_asking(struct caller *caller, job_id id)
{
	struct job job;
	bool asking =
		record_load(&job, &caller->spool, id, RECORD_PEEK) == SPOOL_OK && job.spec.ask;

	job_free(&job);
	asking = asking && load_job(&job, &caller->spool, id, RECORD_READ) == SPOOL_OK &&
		 job_open_question(&job) && scope_owns(caller, &job);
	job_free(&job);
	return asking;
}

/* A dependency that names a settled turn is not awaited, even if that job is running again. */
static bool is_awaited(struct spool *spool, const struct job *job, size_t position)
{
	enum job_state state;
	struct job other;
	bool awaited = record_load(&other, spool, job->spec.after.items[position], RECORD_PEEK) ==
			       SPOOL_OK &&
		       dependency_judge(job, position, &other, &state) == DEPENDENCY_PENDING;

	job_free(&other);
	return awaited;
}

/* Puts in `needed` every job that must settle before all of `jobs` can start. */
static void collect_needed(struct index *needed, struct spool *spool, const struct ids *jobs)
{
	struct ids queue = { 0 };

	ids_add_all(&queue, jobs);
	for (size_t i = 0; i < queue.count; i++) {
		struct job job;
		bool waits = record_load(&job, spool, queue.items[i], RECORD_PEEK) == SPOOL_OK &&
			     dependency_applies(&job);

		for (size_t j = 0; waits && j < job.spec.after.count; j++) {
			job_id id = job.spec.after.items[j];

			if (index_get(needed, id, 0) || !is_awaited(spool, &job, j))
				continue;
			index_put(needed, id, 0, needed);
			ids_add(&queue, id);
		}
		job_free(&job);
	}
	ids_free(&queue);
}

/* Few jobs run at once and most ask nothing, so look for a question before walking dependencies. */
void askers_find(struct ids *askers, struct caller *caller, const struct ids *jobs)
{
	struct ids running = { 0 }, asking = { 0 };
	struct index needed = { 0 };

	if (jobs->count)
		role_list_kept_jobs(&caller->spool, &running);
	for (size_t i = 0; i < running.count; i++)
		if (is_asking(caller, running.items[i]))
			ids_add(&asking, running.items[i]);
	ids_sort(&asking);
	if (asking.count)
		collect_needed(&needed, &caller->spool, jobs);
	for (size_t i = 0; i < asking.count; i++)
		if (index_get(&needed, asking.items[i], 0))
			ids_add(askers, asking.items[i]);
	index_clear(&needed);
	ids_free(&asking);
	ids_free(&running);
}
