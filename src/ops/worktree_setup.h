/* Making a worktree ready to work in: the checkout, the person's hook, and --setup. */
#ifndef OPS_WORKTREE_SETUP_H
#define OPS_WORKTREE_SETUP_H

#include "git/worktree.h"
#include "spool/spool.h"

/*
 * Makes the worktree, from its last recorded work if it had any, and `directory` within it. The
 * output of --setup goes to this process's. After a failure the worktree is left partial.
 */
int worktree_make(struct spool *spool, struct git_worktree *tree, const char *directory);

/* The work of a setup attempt: makes the job's worktree, unless another process has. */
int worktree_set_up(struct spool *spool, const struct job *job, const struct list *environment);

#endif
