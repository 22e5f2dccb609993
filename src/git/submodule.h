/*
 * The submodules of a worktree. Each is a clone of the copy in the person's checkout, so none needs
 * the network. `source` is the directory of the person's that corresponds to git->directory.
 */
#ifndef GIT_SUBMODULE_H
#define GIT_SUBMODULE_H

#include "git/run.h"
#include "job/job.h"

/* Clones each submodule that is checked out in `source`, recursively. */
int git_fill_submodules(struct git *git, const struct worktree *tree, const char *source);

/* What is in submodules that a commit of the worktree cannot hold. Each list is of paths. */
struct git_submodule_work {
	struct list uncommitted;
	struct list unshared; /* have commits that exist nowhere else */
};

/* Also fetches the commits that were made in each into its copy in `source`, if there is one. */
int git_inspect_submodules(struct git *git, const struct worktree *tree, const char *source,
			   struct git_submodule_work *work);

/* Adds a tree id for the files of each submodule. */
int git_fingerprint_submodules(struct git *git, const struct worktree *tree, struct buffer *out);

#endif
