/* apply --check: testing the combined result in a worktree of its own. */
#ifndef OPS_APPLY_CHECK_H
#define OPS_APPLY_CHECK_H

#include "ops/apply.h"

/* Sets apply->check_failure if the command fails. That is no failure of this function. */
int apply_check(struct apply *apply, struct caller *caller, const struct git_state *state);

#endif
