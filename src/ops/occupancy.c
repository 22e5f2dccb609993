#include "ops/occupancy.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "job/dependency.h"
#include "job/policy.h"
#include "spool/limits.h"
#include "spool/record.h"
#include "spool/role.h"

void occupancy_read(struct occupancy *occupancy, struct spool *spool)
{
	struct ids kept = { 0 };

	if (occupancy->read)
		return;
	occupancy->read = true;
	if (limits_load(&occupancy->limits, spool) < 0)
		log_error();
	role_list_kept_jobs(spool, &kept);
	for (size_t i = 0; i < kept.count; i++) {
		struct job job;

		if (record_load(&job, spool, kept.items[i], RECORD_PEEK) == 0 &&
		    job_state(&job) == STATE_RUNNING) {
			struct slot_user *user = APPEND(occupancy->running, occupancy->count);

			*user = slot_user_of(&job);
			user->lending = role_is_lending(spool, job.id);
		}
		job_free(&job);
	}
	ids_free(&kept);
}

void occupancy_free(struct occupancy *occupancy)
{
	for (size_t i = 0; i < occupancy->count; i++)
		slot_user_free(&occupancy->running[i]);
	free(occupancy->running);
	limits_free(&occupancy->limits);
}

static const char *awaited_dependency(struct spool *spool, struct job *job)
{
	for (size_t i = 0; i < job->spec.after.count && dependency_applies(job); i++) {
		enum job_state state;
		struct job other;

		record_load(&other, spool, job->spec.after.items[i], RECORD_PEEK);

		bool met = dependency_judge(job, i, &other, &state) == DEPENDENCY_MET;

		job_free(&other);
		if (!met)
			return arena_printf(&job->arena, "job " JOB_ID, job->spec.after.items[i]);
	}
	return NULL;
}

static const char *awaited_slot(struct occupancy *occupancy, struct job *job)
{
	struct slot_user user = slot_user_of(job);
	const char *name =
		slots_blocker(&occupancy->limits, occupancy->running, occupancy->count, &user);
	const char *text = NULL;

	if (name)
		text = arena_printf(&job->arena, "%s%s (limit %" PRId64 ")",
				    text_equal(name, job->spec.pool) ? "pool " : "",
				    text_equal(name, LIMIT_GLOBAL) ? "a global slot" : name,
				    slots_allowed(&occupancy->limits, name));
	slot_user_free(&user);
	return text;
}

void occupancy_explain(struct occupancy *occupancy, struct spool *spool, struct job *job)
{
	if (job_state(job) != STATE_QUEUED)
		return;
	occupancy_read(occupancy, spool);

	msec delay = policy_delay_left(job, clock_wall());

	if (occupancy->limits.paused)
		job->waits_for = "unpause (the queue is paused)";
	else if (delay > 0)
		job->waits_for =
			arena_printf(&job->arena, "its retry in %s", units_duration(delay).text);
	else if (!(job->waits_for = awaited_dependency(spool, job)))
		job->waits_for = awaited_slot(occupancy, job);
}
