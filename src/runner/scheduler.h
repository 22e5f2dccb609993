/* Starts keepers as the limits have room, by priority and then age, and keeps track of them. */
#ifndef RUNNER_SCHEDULER_H
#define RUNNER_SCHEDULER_H

#include "job/slots.h"
#include "job/usage_limit.h"
#include "runner/job_table.h"
#include "runner/keeper_pool.h"
#include "runner/throttle.h"

/*
 * Ready jobs that come under the same limits. If the first cannot start then none can, so a long
 * queue costs nothing to pass over.
 */
struct ready_queue {
	struct slot_user user;
	struct index jobs;
};

struct keeper_process {
	pid_t child;		   /* 0 if an earlier runner started it */
	struct lock_watch adopted; /* watches a keeper that is not our child */
	bool may_lend; /* its job has been in `errand wait`, and may be lending its slot */
};

struct scheduler {
	struct job_table *table;
	struct limits limits;
	struct usage_limits usage_limits;
	struct ready_queue **queues;
	size_t queue_count;

	struct keeper_pool pool;

	/* Two parallel arrays, with an item for each keeper that has a job. */
	struct slot_user *running;
	struct keeper_process *keepers;
	size_t count;

	struct throttle throttle;
	int shortage; /* the cause that was last published; see spool/shortage.h */
};

void scheduler_enqueue(struct scheduler *scheduler, struct job_entry *entry, const struct job *job);
void scheduler_dequeue(struct scheduler *scheduler, struct job_entry *entry);

/* Whether the job has a live keeper. One that an earlier runner started is adopted here. */
bool scheduler_is_kept(struct scheduler *scheduler, const struct job *job);

/* Starts a keeper for a running job that has none, whatever the limits. */
void scheduler_recover(struct scheduler *scheduler, const struct job *job);

/* Tells the job's keeper to read the record again. Returns false if the job has no keeper. */
bool scheduler_poke(struct scheduler *scheduler, job_id id, bool may_lend);

/* Call when a child has exited or finished its job. Returns false if it was keeping no job. */
bool scheduler_finished(struct scheduler *scheduler, pid_t pid, int status);

/* Forgets adopted keepers that have ended. It asks for reviews, so call it before doing them. */
void scheduler_check_adopted(struct scheduler *scheduler);

/* Starts what can start, and returns when to try again if nothing else happens. */
msec scheduler_start(struct scheduler *scheduler, msec now);

#endif
