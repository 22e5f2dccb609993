/* A checkout's files as a commit, made without changing its files, its index or any ref. */
#ifndef GIT_SNAPSHOT_H
#define GIT_SNAPSHOT_H

#include <stdint.h>

#include "git/run.h"

struct git_snapshot {
	/* Set by the caller. */
	const char *message;
	const char *orphan_parent; /* the commit's parent if HEAD is unborn; may be NULL */
	int64_t untracked_limit;   /* leave out untracked files of more bytes; 0 is no limit */

	const char *head;   /* NULL if unborn */
	const char *branch; /* NULL if detached */
	const char *commit; /* a child of HEAD, or HEAD itself if the files are as it has them */
	const char *tree;

	/* What the commit cannot hold. */
	struct list ignored;	/* files, and directories with a slash after them */
	struct list nested;	/* untracked directories that are repositories */
	struct list unreadable; /* untracked files */
	bool staged_only;	/* the index has a version that neither HEAD nor the file has */
};

/* `git` must be pinned. Free the snapshot even after a failure. */
int git_snapshot(struct git *git, struct git_snapshot *snapshot);
void git_snapshot_free(struct git_snapshot *snapshot);

/* How many files have uncommitted changes, or -1. An untracked directory counts as one. */
int64_t git_count_uncommitted(struct git *git);

#endif
