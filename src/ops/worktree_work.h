/* Which version of a job's work `diff` and `apply` mean. */
#ifndef OPS_WORKTREE_WORK_H
#define OPS_WORKTREE_WORK_H

#include "caller/scope.h"
#include "git/apply.h"
#include "git/work.h"

struct found_work {
	struct git_worktree tree;
	struct git_patch patch; /* its commit is NULL if the job changed nothing */
	struct git_work work;	/* empty unless the patch is of the worktree as it is now */
	job_id later;		/* a job that has changed the same worktree since, or 0 */
};

/*
 * Finds the worktree's files as they are now, so that edits made by hand count too. But it finds
 * what was recorded if the turn was named, or if another job has since run in that worktree.
 * Free `found` even on failure.
 */
int worktree_find_work(struct found_work *found, struct caller *caller, const struct job *job,
		       struct target target);
void worktree_free_work(struct found_work *found);

#endif
