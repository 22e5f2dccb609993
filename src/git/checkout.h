/* The checkout into which work is applied. All merging is done before it is touched. */
#ifndef GIT_CHECKOUT_H
#define GIT_CHECKOUT_H

#include "git/repository.h"
#include "git/snapshot.h"
#include "job/job.h"

/* A checkout as it is, or as it is going to be. */
struct git_state {
	const char *head;  /* a commit */
	const char *index; /* a tree; NULL unless commits are to be made */
	const char *files; /* a tree, with the untracked files that are not ignored */
};

struct git_checkout {
	struct git git;
	struct git_location location;
	int lock;
	bool recovered; /* an earlier apply had been cut short, and has been undone */
	struct git_snapshot snapshot;
	struct git_state present;
};

/* Finds the checkout, and waits for any other apply there. Close it even on failure. */
int git_checkout_open(struct git_checkout *checkout, const char *directory,
		      const struct list *environment, mode_t umask);
void git_checkout_close(struct git_checkout *checkout);

/* Sets `present`. Refuses a checkout that is in the middle of a merge, a rebase or the like. */
int git_checkout_read(struct git_checkout *checkout, const struct worktree *trust,
		      bool for_commits);

/* Makes a commit by the person, signed if their settings say so. No ref names it yet. */
const char *git_checkout_commit(struct git_checkout *checkout, const char *tree, const char *parent,
				const struct buffer *message);

/* Changes the files, then the index, then HEAD. After a failure all three are as they were. */
int git_checkout_change(struct git_checkout *checkout, const struct git_state *wanted);

#endif
