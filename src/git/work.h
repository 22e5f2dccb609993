/* What a job has done in its worktree, and whether that is safe anywhere else. */
#ifndef GIT_WORK_H
#define GIT_WORK_H

#include "git/snapshot.h"
#include "git/submodule.h"
#include "git/worktree.h"

struct git_work {
	const char *base;	 /* its own changes are those from here to `commit` */
	const char *commit;	 /* all its work, committed or not; NULL if there is none */
	const char *head;	 /* the last commit that the job itself made, or `base` */
	const char *branch;	 /* NULL if HEAD is detached */
	bool left;		 /* the job made `commit`, and then switched back to the base */
	const char *left_branch; /* the branch of that commit, or NULL */

	/* What the worktree holds besides, as lines for a diffstat. */
	struct list notes;
	bool irreplaceable; /* a note is of work that a build could not make again */
	struct git_submodule_work submodules;
};

/*
 * Looks at the worktree as it is now, or, if it is gone, at what was last recorded. `message` is
 * for the commit of any uncommitted work. Free `work` even on failure.
 */
int git_work_inspect(struct git_worktree *tree, const char *message, struct git_work *work);
void git_work_free(struct git_work *work);

/* Counts the changes into `counts`, and adds the diffstat. That stays empty if there is no work. */
int git_work_describe(struct git_worktree *tree, const struct git_work *work, struct work *counts,
		      struct buffer *diffstat);

/* Whether the commit was applied, or has been merged into a branch of the person's. */
bool git_work_has_landed(struct git_worktree *tree, const struct git_work *work);

/* Whether removing the worktree would lose nothing. It takes a closer look than inspecting does. */
bool git_work_is_expendable(struct git_worktree *tree, struct git_work *work);

/*
 * Notes what a hook, .worktreeinclude or --setup has left in a new worktree, so that it does not
 * count as work. With `rebase`, changes to tracked files are committed as the new base.
 */
int git_work_begin(struct git_worktree *tree, bool rebase);

#endif
