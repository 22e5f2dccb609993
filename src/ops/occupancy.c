#include "ops/occupancy.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "job/dependency.h"
#include "job/policy.h"
#include "spool/limits.h"
#include "spool/load.h"
#include "spool/record.h"
#include "spool/role.h"
#include "spool/shortage.h"
#include "view/phrase.h"

void occupancy_read(struct occupancy *occupancy, struct spool *spool)
{
	struct ids kept = { 0 };

	if (occupancy->read)
		return;
	occupancy->read = true;
	if (limits_load(&occupancy->limits, spool) < 0)
		log_error();
	occupancy->shortage = shortage_read(spool);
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
	usage_limits_free(&occupancy->usage_limits);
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

	if (name && text_after(name, LIMIT_GROUP))
		text = arena_printf(&job->arena, "@%s (limit %" PRId64 ")", job->spec.group.name,
				    job->spec.group.slots);
	else if (name)
		text = arena_printf(&job->arena, "%s%s (limit %" PRId64 ")",
				    text_equal(name, job->spec.pool) ? "pool " : "",
				    text_equal(name, LIMIT_GLOBAL) ? "a global slot" : name,
				    slots_allowed(&occupancy->limits, name));
	slot_user_free(&user);
	return text;
}

static int note_usage_limit(void *context, struct job *job)
{
	usage_limits_update(context, job);
	return 0;
}

static const char *awaited_reset(struct occupancy *occupancy, struct spool *spool, struct job *job)
{
	if (!job->spec.wait_for_reset)
		return NULL;
	if (!occupancy->usage_limits_read)
		load_each(spool, DIR_LIVE, DIR_LIVE, note_usage_limit, &occupancy->usage_limits);
	occupancy->usage_limits_read = true;

	msec now = clock_wall();
	struct slot_user user = { .account = usage_limit_account(job) };
	const struct usage_limit *limit = usage_limits_blocker(
		&occupancy->usage_limits, occupancy->running, occupancy->count, &user, now);

	if (!limit)
		return NULL;
	if (limit->until <= now)
		return "a usage limit, which another job is trying";
	return arena_printf(&job->arena, "a usage limit, %s %s",
			    limit->guessed ? "next try" : "until",
			    phrase_local_time(limit->until, now).text);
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
	else if (!(job->waits_for = awaited_dependency(spool, job)) &&
		 !(job->waits_for = awaited_reset(occupancy, spool, job)))
		job->waits_for = awaited_slot(occupancy, job);
	if (!job->waits_for && occupancy->shortage)
		job->waits_for = shortage_name(occupancy->shortage);
}
