/* Jobs built by hand, for the tests of the views. Free them with job_free(). */
#ifndef UNIT_SAMPLE_H
#define UNIT_SAMPLE_H

#include <string.h>

#include "base/units.h"
#include "job/notice.h"

#define SAMPLE_START ((msec)1700000000000)
#define SAMPLE_NOW (SAMPLE_START + 5 * MINUTE + 2 * SECOND)

static inline struct list_view sample_list(struct job *job, const char *first, const char *second)
{
	struct list list = { arena_alloc(&job->arena, 3 * sizeof(char *)), second ? 2 : 1 };

	list.items[0] = arena_strdup(&job->arena, first);
	list.items[1] = arena_strdup(&job->arena, second);
	return list_view(&list);
}

static inline void sample_queue(struct job *job)
{
	*APPEND(job->turns, job->turn_count) = (struct turn){
		.queued_at = SAMPLE_START,
		.outcome = { .state = STATE_QUEUED, .exit_code = UNKNOWN, .signal = UNKNOWN },
		.first_attempt = job->attempt_count,
	};
}

static inline struct job sample_command(job_id id)
{
	struct job job = { .id = id, .created_at = SAMPLE_START };

	job.spec.argv = sample_list(&job, "echo", "it's hi");
	job.spec.directory = "/src";
	sample_queue(&job);
	return job;
}

static inline struct attempt *sample_start(struct job *job)
{
	struct turn *turn = job_last_turn(job);
	struct attempt *attempt = APPEND(job->attempts, job->attempt_count);

	turn->outcome.state = STATE_RUNNING;
	turn->started_at = SAMPLE_START;
	*attempt = (struct attempt){
		.turn = (int64_t)job->turn_count,
		.number = (int64_t)++turn->attempt_count,
		.pid = 101,
		.keeper_pid = 100,
		.started_at = SAMPLE_START,
		.progress = { .usage = USAGE_UNKNOWN, .percent = UNKNOWN },
	};
	return attempt;
}

/* Running, with every kind of progress. */
static inline struct job sample_agent(job_id id)
{
	struct job job = { .id = id, .created_at = SAMPLE_START, .session = "s-1" };

	job.spec = (struct job_spec){
		.agent = "claude", .label = "review", .access = ACCESS_READ, .steerable = true
	};
	sample_queue(&job);

	struct attempt *attempt = sample_start(&job);

	attempt->model = "big";
	attempt->session = job.session;
	attempt->progress = (struct progress){
		.last_at = SAMPLE_START + MINUTE,
		.usage = { 3, 1, 45678, DOLLAR / 10, 50000, 200000 },
		.stage = "tests",
		.percent = 40,
	};
	return job;
}

/* Ends the turn's attempt, or one started for the purpose. Returns the turn's outcome. */
static inline struct outcome *sample_settle(struct job *job, enum job_reason reason, int exit_code)
{
	struct turn *turn = job_last_turn(job);
	struct attempt *attempt =
		turn->attempt_count ? job_last_attempt(job, turn) : sample_start(job);

	turn->outcome.state = reason_state(reason);
	turn->outcome.reason = reason;
	turn->outcome.exit_code = exit_code;
	turn->delivery.state = DELIVERY_PENDING;
	turn->ended_at = attempt->ended_at = SAMPLE_START + 1500;
	attempt->outcome = turn->outcome;
	return &turn->outcome;
}

static inline struct notice sample_notice(const struct job *job, const char *result)
{
	struct notice notice = {
		.job = job,
		.turn = job->turn_count,
		.result_size = (int64_t)strlen(result),
		.handover = HANDOVER_WAITED,
	};

	buffer_add_text(&notice.result, result);
	return notice;
}

#endif
