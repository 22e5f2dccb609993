#include "job/usage_limit.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

uint64_t usage_limit_account(const struct job *job)
{
	const char *parts[] = { job->spec.driver, job_planned_model(job), job->spec.login };
	uint64_t hash = TEXT_HASH_START;

	if (!job->spec.wait_for_reset || job->plan.kind != ATTEMPT_WORK)
		return 0;
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		hash = parts[i] ? text_hash(hash, parts[i], strlen(parts[i]) + 1) : hash + 1;
	return hash | 1;
}

bool usage_limit_holds(const struct job *job)
{
	return !job_settled(job) && job->plan.cause == CAUSE_RESET;
}

void usage_limits_forget(struct usage_limits *limits, job_id id)
{
	for (size_t i = limits->count; i-- > 0;)
		if (limits->items[i].id == id)
			limits->items[i] = limits->items[--limits->count];
}

/* A job that waited and then got through shows that the limit has ended, for the others too. */
static void note_success(struct usage_limits *limits, const struct job *job)
{
	const struct attempt *last = job_last_work(job, job_last_turn(job));

	if (!last || last->cause != CAUSE_RESET || last->outcome.state != STATE_COMPLETED)
		return;
	for (size_t i = 0; i < limits->count; i++) {
		if (limits->items[i].id != job->id)
			continue;
		for (size_t j = 0; j < limits->count; j++)
			if (limits->items[j].account == limits->items[i].account &&
			    limits->items[j].guessed)
				limits->items[j] =
					(struct usage_limit){ limits->items[j].id,
							      limits->items[j].account, 0, false };
	}
}

void usage_limits_update(struct usage_limits *limits, const struct job *job)
{
	note_success(limits, job);
	usage_limits_forget(limits, job->id);
	if (usage_limit_holds(job))
		*APPEND(limits->items, limits->count) =
			(struct usage_limit){ job->id, usage_limit_account(job), job->plan.wake_at,
					      job->plan.probes > 0 };
}

void usage_limits_free(struct usage_limits *limits)
{
	free(limits->items);
	*limits = (struct usage_limits){ 0 };
}

const struct usage_limit *usage_limits_blocker(const struct usage_limits *limits,
					       const struct slot_user *running, size_t count,
					       const struct slot_user *candidate, msec now)
{
	const struct usage_limit *latest = NULL, *guessed = NULL;

	for (size_t i = 0; i < limits->count; i++) {
		const struct usage_limit *limit = &limits->items[i];

		if (limit->account != candidate->account)
			continue;
		if (limit->until > (latest ? latest->until : now))
			latest = limit;
		if (limit->guessed)
			guessed = limit;
	}
	for (size_t i = 0; !latest && guessed && i < count; i++)
		if (running[i].account == candidate->account && !running[i].lending)
			return guessed;
	return latest;
}

msec usage_limits_next(const struct usage_limits *limits, msec now)
{
	msec next = NEVER;

	for (size_t i = 0; i < limits->count; i++)
		if (limits->items[i].until > now)
			next = clock_earlier(next, limits->items[i].until);
	return next;
}
