/*
 * The spool's worktrees/ directory. Beside each worktree NAME are NAME.info, which says what it
 * belongs to even after its job is gone, and, while it is being made or removed, NAME.partial. A
 * partial worktree holds no work: whoever finds one removes it. Call nothing here but
 * worktree_is_ready() with a record locked.
 */
#ifndef SPOOL_WORKTREES_H
#define SPOOL_WORKTREES_H

#include "git/worktree.h"
#include "spool/spool.h"

/* A path for a new worktree. */
const char *worktree_new_path(const struct spool *spool, struct arena *arena);

/* Held while the worktree is made, removed or changed by errand. */
void worktree_lock(const struct spool *spool, const char *path);
void worktree_unlock(const struct spool *spool, const char *path);

/* Held while a worktree exists that no record names yet, to keep gc from taking it for debris. */
void worktree_reserve(const struct spool *spool, const char *path);
void worktree_unreserve(const struct spool *spool, const char *path);

/* Whether the worktree exists and is not partial. */
bool worktree_is_whole(const struct spool *spool, const struct worktree *spec);

/* Whether it is whole, and no other process has its lock. */
bool worktree_is_ready(const struct spool *spool, const struct worktree *spec);

/* Marks a worktree as partial before it is made, and clears what an earlier try left. */
int worktree_begin(const struct spool *spool, struct git_worktree *tree);

/* Takes that mark away, once the worktree has been made. */
int worktree_finish(const struct spool *spool, const struct worktree *spec);

/* Removes it whatever it holds. Its branch goes too, as git_worktree_delete_branch() allows. */
int worktree_remove(const struct spool *spool, struct git_worktree *tree, const char *kept_commit);

/* Adds the environment for a job's git: its submitter's, or this process's once that is gone. */
void worktree_environment(struct spool *spool, job_id id, struct list *environment);

/* git_worktree_open() with that environment. */
int worktree_open(struct git_worktree *tree, struct spool *spool, const struct job *job);

/* An unsettled or attached job that runs in the worktree or was submitted there; or 0. */
job_id worktree_user(struct spool *spool, const struct worktree *spec);

/* Adds the paths of the worktrees that exist and are not reserved. */
void worktree_list(const struct spool *spool, struct list *paths);

/* Adds the paths that have a NAME.info and are not reserved. */
void worktree_list_known(const struct spool *spool, struct list *paths);

/* Removes what a process left that died while it was writing a NAME.info. */
void worktree_remove_drafts(const struct spool *spool);

/* Reads NAME.info, if `path` is a worktree of this spool. */
int worktree_read_info(const struct spool *spool, const char *path, struct worktree *spec,
		       struct arena *arena);

#endif
