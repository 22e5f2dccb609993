/* A temporary index in the git directory, for commands that must leave the real one alone. */
#ifndef GIT_SCRATCH_INDEX_H
#define GIT_SCRATCH_INDEX_H

#include "git/run.h"

/*
 * Makes later commands use an empty index of their own, and removes any that a killed errand left.
 * `git` must be pinned. Returns a lock, which is for git_end_scratch_index().
 */
int git_begin_scratch_index(struct git *git);
void git_end_scratch_index(struct git *git, int lock);

#endif
