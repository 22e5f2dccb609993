/*
 * The runner's picture of the jobs that need it. All of it can be read again from the spool, and
 * review_job() is the one place where it is.
 */
#ifndef RUNNER_JOB_TABLE_H
#define RUNNER_JOB_TABLE_H

#include "base/index.h"
#include "job/ids.h"
#include "spool/lock.h"

/* An owner that has jobs on the board. */
struct party {
	char *name;
	size_t entries, unsettled;

	bool team, worked;
	bool review_team;
	struct vigil lead; /* its `wait`, if only that keeps the team from being quiet */

	struct index pushes; /* entries, by when their notice was made and by id */
	pid_t courier;	     /* if it is this runner's child */
	struct vigil other_courier;
	bool crashed;	  /* its last courier did, and what that had started may live */
	struct ids batch; /* what the courier was given */
	msec push_at;	  /* no sooner, after one that failed at its own work */
};

struct entry {
	job_id id;
	struct party *party; /* NULL if its record could not be read yet */
	bool unsettled;
	msec review_at; /* 0 if there is no need */
	struct lane *lane;
	int strikes; /* keepers of its that have failed in a row */

	struct {
		msec made_at; /* 0 if no push is pending */
		uint64_t channel;
		msec due_at, held_until;
	} push;
};

struct board {
	struct spool *spool;
	struct index entries;	/* by id */
	struct index reviews;	/* by time and id */
	struct index interests; /* by the id of a job, and that of one which depends on its state */
	struct party **parties;
	size_t party_count;
	size_t unsettled;
};

/* Makes it if need be. */
struct entry *board_entry(struct board *board, job_id id);
struct party *board_party(struct board *board, const char *name);

void board_assign(struct board *board, struct entry *entry, struct party *party, bool unsettled);
void board_set_push(struct entry *entry, msec made_at);

#define BOARD_AT_ONCE ((msec)1)

/* Asks for a review by then, on the steady clock. */
void board_review_by(struct board *board, job_id id, msec when);

/* Asks for a review of each job that depends on this one. */
void board_stir(struct board *board, job_id id);

/* A job whose review is due, or 0; and when the next will be. */
job_id board_take_due(struct board *board, msec now);
msec board_next_review(struct board *board);

/* Forgets an entry, which must be in no lane; and every party that nothing is left of. */
void board_drop(struct board *board, struct entry *entry);
void board_drop_idle_parties(struct board *board);

#endif
