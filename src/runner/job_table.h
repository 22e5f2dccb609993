/*
 * The runner's picture of the jobs that need it. All of it can be read again from the spool, and
 * review_job() is the one place where it is.
 */
#ifndef RUNNER_JOB_TABLE_H
#define RUNNER_JOB_TABLE_H

#include "base/index.h"
#include "job/ids.h"
#include "spool/lock_watch.h"

/* An owner that has jobs on the board. */
struct owner_state {
	char *name;
	size_t entries, unsettled;

	bool team, worked;
	bool review_team;
	struct lock_watch lead; /* its `wait`, if only that keeps the team from being quiet */

	struct index pushes; /* entries, by when their notice was made and by id */
	pid_t pusher;	     /* if it is this runner's child */
	struct lock_watch other_pusher;
	bool crashed;	  /* its last courier did, and what that had started may live */
	struct ids batch; /* what the courier was given */
	msec push_at;	  /* no sooner, after one that failed at its own work */
};

struct job_entry {
	job_id id;
	struct owner_state *owner_state; /* NULL if its record could not be read yet */
	bool unsettled;
	msec review_at; /* 0 if there is no need */
	bool *met;	/* for each job that it comes after, while it waits for any; else NULL */
	struct ready_queue *queue;
	int keeper_failures; /* how many of its keepers have failed in a row */
	int keeper_status;   /* the wait status of its last keeper */

	struct {
		msec made_at; /* 0 if no push is pending */
		uint64_t channel;
		msec due_at, held_until;
	} push;
};

struct job_table {
	struct spool *spool;
	struct index entries;	/* by id */
	struct index reviews;	/* by time and id */
	struct index interests; /* by the id of a job, and that of one which depends on its state */
	struct owner_state **owners;
	size_t owner_count;
	size_t unsettled;
};

/* Makes it if need be. */
struct job_entry *job_table_entry(struct job_table *table, job_id id);
struct owner_state *job_table_owner(struct job_table *table, const char *name);

void job_table_assign(struct job_table *table, struct job_entry *entry,
		      struct owner_state *owner_state, bool unsettled);
void job_table_set_push(struct job_entry *entry, msec made_at);

#define REVIEW_AT_ONCE ((msec)1)

/* Asks for a review by then, on the steady clock. */
void job_table_review_by(struct job_table *table, job_id id, msec when);

/* Asks for a review of each job that depends on this one. */
void job_table_review_dependants(struct job_table *table, job_id id);

/* A job whose review is due, or 0; and when the next will be. */
job_id job_table_take_due(struct job_table *table, msec now);
msec job_table_next_review(struct job_table *table);

/* Forgets an entry, which must be in no lane; and every party that nothing is left of. */
void job_table_drop(struct job_table *table, struct job_entry *entry);
void job_table_drop_idle_owners(struct job_table *table);

#endif
