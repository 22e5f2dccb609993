/*
 * Usage limits that jobs with --wait-for-reset have met. While one job waits for a limit to end, no
 * other such job starts on the same account. It all follows from the waiting jobs' records.
 */
#ifndef JOB_USAGE_LIMIT_H
#define JOB_USAGE_LIMIT_H

#include "job/slots.h"

struct usage_limit {
	job_id id; /* the job that met it */
	uint64_t account;
	msec until;   /* on the wall clock */
	bool guessed; /* the provider gave no reset time, so one job at a time tries again */
};

/* Zeroed, it knows of no limit. */
struct usage_limits {
	struct usage_limit *items;
	size_t count;
};

/* Equal for jobs on the same driver, model and login. It is 0 without --wait-for-reset. */
uint64_t usage_limit_account(const struct job *job);

/* Replaces the limit that was known from this job with the one that it now waits for, if any. */
void usage_limits_update(struct usage_limits *limits, const struct job *job);

void usage_limits_forget(struct usage_limits *limits, job_id id);
void usage_limits_free(struct usage_limits *limits);

/* The limit that keeps the candidate from starting now, or NULL. */
const struct usage_limit *usage_limits_blocker(const struct usage_limits *limits,
					       const struct slot_user *running, size_t count,
					       const struct slot_user *candidate, msec now);

/* The next time after `now` at which a limit ends, or NEVER. */
msec usage_limits_next(const struct usage_limits *limits, msec now);

#endif
