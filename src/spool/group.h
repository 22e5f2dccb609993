/* What is kept for each of an owner's groups: which jobs are in it, and its running totals. */
#ifndef SPOOL_GROUP_H
#define SPOOL_GROUP_H

#include "job/job.h"
#include "spool/spool.h"

#define GROUP_HALTED "another job of its group failed"

struct group_totals {
	/* Spent by all of its jobs, even those that have since been removed. */
	int64_t cost, tokens;
	msec failed_at; /* the latest failure of a job with --halt, or 0 */

	/* The budgets that were set last, or 0. They replace those in the jobs' records. */
	int64_t max_cost, max_tokens;
};

/*
 * Call before the jobs are committed. After a crash, the list may then name jobs that do not exist,
 * but never lacks one.
 */
int group_add_members(struct spool *spool, const char *owner, const char *name, job_id first,
		      job_id last);

/* Adds the ids of the group's jobs, sorted. */
int group_list(struct spool *spool, const char *owner, const char *name, struct ids *ids);

/* Loads the group's latest job. Returns false if it has none. */
bool group_load_latest(struct spool *spool, const char *owner, const char *name, struct job *job);

/* Call after removing the job. Removes its group's files if the group has no job left. */
void group_forget_if_empty(struct spool *spool, const struct job *job);

/*
 * Adds the cost and tokens of *change to the totals of the job's group, and stores its other
 * members unless they are 0. Makes *change the new totals, so a zeroed one just reads them. They
 * are not synced.
 */
int group_update(const struct spool *spool, const struct job *job, struct group_totals *change);

/* The job's copy of its group's limits, with the budgets that were set since. */
struct group group_present_limits(const struct group *group, const struct group_totals *totals);

bool group_is_spent(const struct group *group, const struct group_totals *totals);

/* Whether this job's ending halts its group. */
bool group_is_halted_by(const struct job *job);

/* Whether a failure has halted the job's group since its present turn was queued. */
bool group_has_halted(const struct spool *spool, const struct job *job);

#endif
