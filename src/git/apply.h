/* Merging a job's work into a checkout's state, and remembering that it was done. */
#ifndef GIT_APPLY_H
#define GIT_APPLY_H

#include "git/checkout.h"
#include "git/worktree.h"

/* One job's changes. */
struct git_patch {
	const char *base, *commit;
	msec made_at;	    /* tells which of two versions of a worktree's work is the later */
	const char *landed; /* the commit that apply --commit made of it, or NULL */
};

/* Reads and writes what was last applied from the worktree. Its commit is NULL if nothing was. */
void git_read_applied(struct git_worktree *tree, struct git_patch *applied);
int git_note_applied(struct git_worktree *tree, const struct git_patch *applied);

/*
 * Merges the patch into `files`, a tree that goes with the commit `head`. If that tree already has
 * `earlier`, a version of the same work, then only what the job has changed since is merged.
 */
int git_merge_patch(struct git *git, const char *head, const char *files,
		    const struct git_patch *patch, const struct git_patch *earlier,
		    struct git_merge *merge);

/*
 * Starts a git merge of the state's files into the worktree's work, and leaves it unfinished, with
 * conflict markers in the files. From then on the job's own changes count from those files.
 */
int git_begin_resolving(struct git_worktree *tree, const struct git_patch *patch,
			const struct git_patch *earlier, const struct git_state *state,
			struct list *conflicts);

/*
 * Adds the files that still have conflict markers from git_begin_resolving(). With `unmerged`, it
 * also adds the conflicting files that have not been staged.
 */
int git_find_unresolved(struct git_worktree *tree, const struct git_patch *patch, bool unmerged,
			struct list *paths);

#endif
