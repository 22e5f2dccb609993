/* Finding the jobs that a retry starts again. */
#ifndef OPS_RETRY_H
#define OPS_RETRY_H

#include "caller/scope.h"

/*
 * Takes ids and names, and makes `ids` those that settled without completing, together with the
 * jobs that failed for want of them. They are in order of id, so each comes after its dependencies.
 */
int retry_select(struct ids *ids, struct caller *caller, const struct list *jobs);

#endif
