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

void usage_limits_forget(struct usage_limits *limits, job_id id)
{
	for (size_t i = limits->count; i-- > 0;)
		if (limits->items[i].id == id)
			limits->items[i] = limits->items[--limits->count];
}

static void end_guessed(struct usage_limits *limits, uint64_t account)
{
	for (size_t i = 0; i < limits->count; i++) {
		struct usage_limit *limit = &limits->items[i];

		if (limit->account == account && limit->guessed) {
			limit->until = 0;
			limit->guessed = false;
		}
	}
}

/* A job that waited and then got through shows that the limit has ended, for the others too. */
static void note_success(struct usage_limits *limits, const struct job *job)
{
	const struct attempt *last = job_last_work(job, job_last_turn(job));

	if (!last || last->cause != CAUSE_RESET || last->outcome.state != STATE_COMPLETED)
		return;
	for (size_t i = 0; i < limits->count; i++)
		if (limits->items[i].id == job->id)
			end_guessed(limits, limits->items[i].account);
}

void usage_limits_update(struct usage_limits *limits, const struct job *job)
{
	note_success(limits, job);
	usage_limits_forget(limits, job->id);

	/* The limit counts until the end of the first attempt after the wait. */
	if (!job_settled(job) && job->plan.cause == CAUSE_RESET)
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
