/* apply --resolve: moving a conflict into the job's worktree, for its agent to mend. */
#ifndef OPS_APPLY_RESOLVE_H
#define OPS_APPLY_RESOLVE_H

#include "ops/apply.h"

/* Returns 1 if an earlier --resolve has left conflicts, whose files it puts in the item. */
int apply_find_unresolved(struct apply_item *item);

/* `state` is the checkout with the other jobs applied. A failure becomes a remark on the item. */
void apply_resolve(struct apply_item *item, struct caller *caller, const struct git_state *state);

#endif
