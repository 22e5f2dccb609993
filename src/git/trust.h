/*
 * git's settings can name commands: filters, merge drivers, the pager and gpg. Those in the
 * person's global settings are trusted. Those in the repository's settings are trusted only as they
 * were when the job was submitted, since the job could have changed them.
 */
#ifndef GIT_TRUST_H
#define GIT_TRUST_H

#include "git/run.h"
#include "job/job.h"

/* Sets tree->trusted, in `arena`, from the checkout that `git` is pinned to. */
int git_trust_record(struct git *git, struct worktree *tree, struct arena *arena);

/* A copy of a list of trusted commands, in `arena`. */
struct list_view git_copy_trusted(struct list_view trusted, struct arena *arena);

/*
 * Turns off each command that `tree` does not trust, for all later commands. Filters are made
 * to start in tree->repository, so that a relative path names the person's script, not the job's.
 */
int git_trust_only(struct git *git, const struct worktree *tree);

/* The post-checkout hook of tree->repository, if it has one that is unchanged since submit. */
const char *git_trusted_hook(struct git *git, const struct worktree *tree);

#endif
