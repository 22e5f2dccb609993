/* A git worktree and branch of a job's own. `environment` is the submitter's, for git to run in. */
#ifndef SPOOL_WORKTREE_H
#define SPOOL_WORKTREE_H

#include "job/job.h"
#include "spool/spool.h"

/*
 * Makes one from the HEAD of the checkout that holds spec->directory, and moves that directory to
 * the same place within it. The new strings live in the arena.
 */
int worktree_create(const struct spool *spool, struct job_spec *spec,
		    const struct list *environment, struct arena *arena);

/* Makes it again, if it was removed as empty when an earlier turn ended. */
int worktree_restore(const struct job_spec *spec, const struct list *environment);

/*
 * Its changes since it was made, committed or not, as git's diffstat; allocated. NULL only if it
 * certainly holds no work: what cannot be told counts as work.
 */
char *worktree_changes(const struct job_spec *spec, const struct list *environment);

/* Removes it and its branch unless they hold work; true if it is gone. The last error stays. */
bool worktree_release(const struct job_spec *spec, const struct list *environment);

/* Removes the variables by which a git in the worktree would act on another checkout. */
void worktree_clean_environment(struct list *environment);

#endif
