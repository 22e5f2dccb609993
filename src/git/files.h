/*
 * Changing a checkout's files from one tree to another, and leaving its index alone. `git` must
 * have been through git_locate().
 */
#ifndef GIT_FILES_H
#define GIT_FILES_H

#include "git/snapshot.h"

/* Adds the paths at which writing `tree` would destroy a file that `present` does not hold. */
int git_files_in_the_way(struct git *git, const struct git_snapshot *present, const char *tree,
			 struct list *paths);

/*
 * Fails before it writes anything if a file that must change is no longer as `from` has it. After
 * a later failure the files are put back. After a crash, git_files_recover() puts them back.
 */
int git_files_write(struct git *git, const char *head, const char *from, const char *to);

/* Undoes a git_files_write() that was cut short. Returns 1 if there was one. */
int git_files_recover(struct git *git, const char *head);

#endif
