/* Making a worktree ready to work in: the checkout, the person's hook, and --setup. */
#ifndef OPS_WORKTREE_SETUP_H
#define OPS_WORKTREE_SETUP_H

#include "git/worktree.h"
#include "spool/spool.h"

/*
 * Makes the worktree, from its last recorded work if it had any, and `directory` within it. The
 * output of --setup goes to this process's. Returns 0, -1, or the exit status of a --setup that
 * failed. After either failure the cause is set, and the worktree is left partial.
 */
int worktree_make(struct spool *spool, struct git_worktree *tree, const char *directory);

/* Makes the job's worktree, unless it is there. Returns 0 or -1. */
int worktree_set_up(struct spool *spool, const struct job *job, const struct list *environment);

/* worktree_set_up() for a setup attempt. It returns as worktree_make() does. */
int worktree_attempt_setup(struct spool *spool, const struct job *job,
			   const struct list *environment);

#endif
