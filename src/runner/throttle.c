#include "runner/throttle.h"

#include <errno.h>

enum {
	START_DELAY = 500,
	RETRY_TIME = SECOND, /* a start that has not failed within this has probably worked */
	GROWTH_PERIOD = 5 * SECOND,

	/* The runner, its sentinel, and a shell with a command in it. */
	PROCESSES_RESERVED = 4,

	/* A keeper, the job's shell, and a short pipeline. */
	PROCESSES_PER_JOB = 4,
	MOST_JOBS = 1 << 24
};

struct throttle throttle_new(uint64_t process_limit)
{
	uint64_t jobs = process_limit < PROCESSES_RESERVED + PROCESSES_PER_JOB
				? 1
				: (process_limit - PROCESSES_RESERVED) / PROCESSES_PER_JOB;
	size_t ceiling = jobs < MOST_JOBS ? (size_t)jobs : MOST_JOBS;

	return (struct throttle){ .ceiling = ceiling, .room = ceiling };
}

/* Keepers that start together can take every process, and leave none for their jobs. */
void throttle_fail(struct throttle *throttle, int cause, size_t running, msec now)
{
	size_t half = running > 1 ? running / 2 : 1;

	throttle->cause = cause;
	throttle->start_at = now + START_DELAY;
	if (cause != EAGAIN)
		return;
	throttle->room = half < throttle->room ? half : throttle->room;
	throttle->grow_at = now + GROWTH_PERIOD;
}

int throttle_check(struct throttle *throttle, size_t running, msec now)
{
	if (now < throttle->start_at)
		return throttle->cause;
	for (; throttle->room < throttle->ceiling && now >= throttle->grow_at;
	     throttle->grow_at += GROWTH_PERIOD)
		throttle->room = throttle->room < throttle->ceiling / 2 ? 2 * throttle->room
									: throttle->ceiling;
	return running < throttle->room ? 0 : EAGAIN;
}

int throttle_recent_cause(const struct throttle *throttle, msec now)
{
	return now < throttle->start_at + RETRY_TIME ? throttle->cause : 0;
}

msec throttle_deadline(const struct throttle *throttle, msec now)
{
	if (now < throttle->start_at)
		return throttle->start_at;
	if (throttle_recent_cause(throttle, now))
		return throttle->start_at + RETRY_TIME;
	return throttle->room < throttle->ceiling && now < throttle->grow_at ? throttle->grow_at
									     : NEVER;
}
