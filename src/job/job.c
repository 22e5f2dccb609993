#include "job/job.h"

#include <stdlib.h>

void job_free(struct job *job)
{
	free(job->turns);
	free(job->attempts);
	free(job->questions);
	arena_free(&job->arena);
	*job = (struct job){ 0 };
}

struct turn *job_turn(const struct job *job, size_t number)
{
	return &job->turns[number - 1];
}

struct turn *job_last_turn(const struct job *job)
{
	return job_turn(job, job->turn_count);
}

struct attempt *job_last_attempt(const struct job *job, const struct turn *turn)
{
	if (turn->attempt_count == 0)
		return NULL;
	return &job->attempts[turn->first_attempt + turn->attempt_count - 1];
}

struct attempt *job_last_work(const struct job *job, const struct turn *turn)
{
	for (size_t i = turn->first_attempt + turn->attempt_count; i-- > turn->first_attempt;)
		if (job->attempts[i].kind == ATTEMPT_WORK)
			return &job->attempts[i];
	return NULL;
}

static bool is_shown(const struct job *job, const struct attempt *attempt)
{
	return attempt->kind != ATTEMPT_SETUP || job->spec.worktree.setup ||
	       attempt->outcome.reason != REASON_NONE;
}

int64_t job_shown_number(const struct job *job, const struct attempt *attempt)
{
	int64_t number = 0;

	for (int64_t back = 0; back < attempt->number; back++)
		number += is_shown(job, attempt - back);
	return is_shown(job, attempt) ? number : 0;
}

int64_t job_shown_attempts(const struct job *job, const struct turn *turn)
{
	int64_t count = 0;

	for (size_t i = 0; i < turn->attempt_count; i++)
		count += is_shown(job, &job->attempts[turn->first_attempt + i]);
	return count;
}

size_t job_after_turn(const struct job_spec *spec, size_t position)
{
	return position < spec->after_turns.count ? (size_t)spec->after_turns.items[position] : 0;
}

enum job_state job_state(const struct job *job)
{
	return job->turn_count ? job_last_turn(job)->outcome.state : STATE_NONE;
}

bool turn_settled(const struct turn *turn)
{
	return turn->outcome.state > STATE_RUNNING;
}

bool job_settled(const struct job *job)
{
	return job_state(job) > STATE_RUNNING;
}

struct question *job_open_question(const struct job *job)
{
	struct question *last =
		job->question_count ? &job->questions[job->question_count - 1] : NULL;

	return last && last->state == QUESTION_OPEN ? last : NULL;
}

bool delivery_is_due(const struct delivery *delivery)
{
	return delivery->state == DELIVERY_PENDING || delivery->state == DELIVERY_DEAD;
}

bool turn_undelivered(const struct turn *turn)
{
	return delivery_is_due(&turn->delivery);
}

bool job_undelivered(const struct job *job)
{
	const struct question *question = job_open_question(job);

	if (question && delivery_is_due(&question->delivery))
		return true;
	for (size_t i = 0; i < job->turn_count; i++)
		if (turn_undelivered(&job->turns[i]))
			return true;
	return false;
}

bool job_cancelled(const struct job *job)
{
	return job->stop.reason != REASON_NONE && job->stop.reason != REASON_INTERRUPT;
}

bool job_steer_waits(const struct job *job)
{
	return job->messages > job->taken && job->messages > job_last_turn(job)->prompt;
}

job_id job_parent(const struct job *job)
{
	const struct ids *lineage = &job->spec.lineage;

	return lineage->count ? lineage->items[lineage->count - 1] : 0;
}

const char *job_planned_model(const struct job *job)
{
	const struct list_view *models = &job->spec.models;

	return (size_t)job->plan.model < models->count ? models->items[job->plan.model] : NULL;
}

struct progress job_progress(const struct job *job, size_t first, size_t last)
{
	struct progress total = { .usage = USAGE_UNKNOWN, .percent = UNKNOWN };

	for (size_t i = 0; i < job->attempt_count; i++) {
		const struct progress *part = &job->attempts[i].progress;
		size_t turn = (size_t)job->attempts[i].turn;

		if (turn < first || turn > last)
			continue;
		usage_add(&total.usage, &part->usage);
		if (part->last_at)
			total.last_at = part->last_at;
		if (turn < last)
			continue;
		if (part->stage)
			total.stage = part->stage;
		if (part->percent != UNKNOWN)
			total.percent = part->percent;
		if (part->activity)
			total.activity = part->activity;
	}
	return total;
}

int job_exit_status(const struct job *job, const struct turn *turn)
{
	const struct outcome *outcome = &turn->outcome;

	switch (outcome->reason) {
	case REASON_NONE:
		return 0;
	case REASON_SIGNAL:
		return 128 + (int)outcome->signal;
	case REASON_EXIT:
		return !job->spec.agent && outcome->exit_code > 0 ? (int)outcome->exit_code : 1;
	case REASON_LAUNCH:
		return outcome->exit_code == 127 ? 127 : 126;
	default:
		return 1;
	}
}
