/* .worktreeinclude: the ignored files, such as .env, of which a new worktree gets copies. */
#ifndef GIT_INCLUDE_H
#define GIT_INCLUDE_H

#include "git/run.h"

#define GIT_INCLUDE_FILE ".worktreeinclude"

/* Copies each file that matches the list at the top of `checkout` and that both sides ignore. */
int git_copy_included(struct git *checkout, struct git *worktree);

#endif
