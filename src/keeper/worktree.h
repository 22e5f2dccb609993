/* What a keeper does about a job's worktree, around each attempt. */
#ifndef KEEPER_WORKTREE_H
#define KEEPER_WORKTREE_H

#include "job/job.h"
#include "spool/spool.h"

/* The hidden command that a setup attempt runs. */
#define WORKTREE_SETUP_COMMAND "worktree-setup"

/* Whether a setup attempt must come first. It runs no git, so the record may be locked. */
bool worktree_needs_setup(const struct spool *spool, const struct job *job);

/* The rest run git, and so need the record unlocked. */

/* Commits all the work aside, and sets the outcome's work and diffstat, with strings in `arena`. */
void worktree_record(struct spool *spool, const struct job *job, struct outcome *outcome,
		     struct arena *arena);

/* Once a turn has settled: removes a worktree that is unchanged, unless another job needs it. */
void worktree_leave(struct spool *spool, job_id id);

/*
 * Text that changes whenever a file of the job's checkout does, unless git ignores that file.
 * Allocated; NULL outside a repository.
 */
char *worktree_fingerprint(struct spool *spool, const struct job *job);

#endif
