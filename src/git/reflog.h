/* Finding, in HEAD's reflog, commits that were made in a worktree and then left by a checkout. */
#ifndef GIT_REFLOG_H
#define GIT_REFLOG_H

#include "git/run.h"

struct git_left_commit {
	const char *commit;
	const char *branch; /* NULL if only the reflog keeps the commit */
};

struct git_left_commits {
	struct git_left_commit *items;
	size_t count;
};

/*
 * Finds the tips that `present` does not contain, latest first. Commits that were dropped on
 * purpose, by a reset, a rebase or deleting their branch, are not among them. Free left->items.
 */
int git_find_left_commits(struct git *git, const char *present, struct git_left_commits *left);

#endif
