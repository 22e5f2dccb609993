/* Removing worktrees that nobody needs. Call nothing here with a record locked. */
#ifndef SPOOL_WORKTREE_GC_H
#define SPOOL_WORKTREE_GC_H

#include "spool/worktrees.h"

/* Which worktrees may go. */
enum release {
	RELEASE_UNCHANGED,
	RELEASE_LANDED, /* also one whose work was applied or merged */
	RELEASE_ANY
};

enum release_result {
	WORKTREE_GONE,
	WORKTREE_HOLDS_WORK, /* or git cannot tell */
	WORKTREE_IN_USE,     /* see worktree_user() */
	WORKTREE_STUCK	     /* it may go, but removing it failed; the cause is set */
};

/* Removes the job's worktree and branch, if it may go. The refs that keep its work stay. */
enum release_result worktree_collect(struct spool *spool, const struct job *job,
				     enum release which);

/* Deletes a removed job's refs, unless they alone keep work that `which` does not let go. */
void worktree_forget(struct spool *spool, const struct job *job, enum release which);

/* Removes the worktrees that belong to no job, unless they hold work that has not landed. */
void worktree_sweep(struct spool *spool);

/* A worktree that exists, and that no unsettled job has as its own. */
struct kept_worktree {
	const char *path;
	job_id id; /* the last job that had it, or 0 if that has been removed */
};

struct kept_worktrees {
	struct kept_worktree *items;
	size_t count;
	struct arena arena;
};

/* This reads every record, unless there is no worktree. */
void worktree_find_kept(struct spool *spool, struct kept_worktrees *kept);
void worktree_free_kept(struct kept_worktrees *kept);

/* How many worktree_find_kept() would find. It reads only the records of unsettled jobs. */
size_t worktree_count_kept(struct spool *spool);

#endif
