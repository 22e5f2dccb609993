/*
 * Whether a job has room to start. Slots are counted afresh each time from the jobs that run, so
 * none can leak.
 */
#ifndef JOB_SLOTS_H
#define JOB_SLOTS_H

#include "job/job.h"

#define LIMIT_GLOBAL "global"
#define LIMIT_PROVIDER "provider:"
#define LIMIT_MODEL "model:"
#define LIMIT_DRIVER "driver:"
#define LIMIT_GROUP "group:" /* its size is the job's own -j */

/* The limits in force. One that `errand limit` set overrides the settings. */
struct limits {
	const struct settings *settings;
	struct named_limit *set;
	size_t set_count;
	bool paused;
};

/* A job as the limits see it. */
struct slot_user {
	job_id id;
	struct list limits; /* the names of the limits that apply to it */
	struct ids lineage;
	int64_t group_slots, priority;
	uint64_t account; /* see job/usage_limit.h */
	bool lending;	  /* it is blocked in `errand wait` */
	bool stuck;	  /* it is lending, and a descendant waits for a slot */
};

/* Describes the job's running attempt, or its next one if none runs. */
struct slot_user slot_user_of(const struct job *job);
struct slot_user slot_user_copy(const struct slot_user *like, job_id id);
void slot_user_free(struct slot_user *user);

/* The size of the named limit; 0 means no limit. */
int64_t slots_allowed(const struct limits *limits, const char *name);

/* How many of the named limit's slots are in use and not lent to `candidate`, which may be NULL. */
int64_t slots_used(const char *name, const struct slot_user *running, size_t count,
		   const struct slot_user *candidate);

/* The name of a limit that has no room for the candidate, or NULL. */
const char *slots_blocker(const struct limits *limits, const struct slot_user *running,
			  size_t count, const struct slot_user *candidate);

#endif
