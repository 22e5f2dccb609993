/*
 * What the runner remembers of the jobs that still need it, and of their owners. All of it can be
 * read again from the spool, and only review_job() does that.
 *
 * Entries and their indexes are kept in pools, so the runner's children cannot read them. Otherwise
 * a keeper would inherit the whole queue, and copy its page tables again for each job that it
 * forks.
 */
#ifndef RUNNER_JOB_TABLE_H
#define RUNNER_JOB_TABLE_H

#include "base/index.h"
#include "job/ids.h"
#include "spool/lock_watch.h"

/* An owner that has jobs in the table. */
struct owner_state {
	char *name;
	size_t entries, unsettled;

	bool team, worked;	/* as in struct owner */
	bool review_team;	/* its jobs have changed, so its team may have become quiet */
	struct lock_watch lead; /* the owner's `wait`, if only that keeps the team busy */

	struct index pushes;		/* entries, by when their notice was made and by id */
	pid_t pusher;			/* 0 unless this runner forked one */
	struct lock_watch other_pusher; /* one that an earlier runner forked */
	bool crashed;	  /* its last pusher was killed, and may have left processes */
	struct ids batch; /* the jobs that the pusher was given */
	msec push_at;	  /* no pusher starts before this, after one has failed */
};

struct job_entry {
	job_id id;
	struct owner_state *owner_state; /* NULL if its record could not be read yet */
	bool unsettled;
	msec review_at; /* 0 if no review is due */
	size_t awaited; /* how many unmet dependencies have not changed since its review */
	struct ready_queue *queue; /* NULL unless it is ready to start */
	int keeper_failures;	   /* how many of its keepers have failed in a row */
	int keeper_status;	   /* the wait status of its last keeper */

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
	struct index interests; /* by a job's id, and the id of one that depends on it */
	struct index met; /* by id, while a job waits for a dependency: a bool for each of them */
	struct pool entry_pool, item_pool;
	struct owner_state **owners;
	size_t owner_count;
	size_t unsettled;
};

void job_table_init(struct job_table *table, struct spool *spool);

/* These two find the entry, or add it. */
struct job_entry *job_table_entry(struct job_table *table, job_id id);
struct owner_state *job_table_owner(struct job_table *table, const char *name);

/* Moves the entry to that owner, and keeps the counts of unsettled jobs right. */
void job_table_assign(struct job_table *table, struct job_entry *entry,
		      struct owner_state *owner_state, bool unsettled);

/* Notes when the job's oldest notice to push was made; 0 if it has none. */
void job_table_set_push(struct job_entry *entry, msec made_at);

#define REVIEW_AT_ONCE ((msec)1)

/* Asks for a review no later than `when`, on the steady clock. */
void job_table_review_by(struct job_table *table, job_id id, msec when);

/* Asks for a review of each job that depends on this one. */
void job_table_review_dependants(struct job_table *table, job_id id);

/* Returns a job whose review is due, which is then no longer due; or 0. */
job_id job_table_take_due(struct job_table *table, msec now);

/* When the next review is due, or NEVER. */
msec job_table_next_review(struct job_table *table);

/* Forgets which of the job's dependencies are met. */
void job_table_forget_met(struct job_table *table, job_id id);

/* Forgets an entry, which must not be in a ready queue. */
void job_table_drop(struct job_table *table, struct job_entry *entry);

/* Forgets every owner that has no job, no pusher and no team to watch. */
void job_table_drop_idle_owners(struct job_table *table);

#endif
