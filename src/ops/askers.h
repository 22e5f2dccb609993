/* Finding the open questions that keep queued jobs from starting. */
#ifndef OPS_ASKERS_H
#define OPS_ASKERS_H

#include "caller/scope.h"

/*
 * Adds to `askers` the caller's jobs that have an open question, and that one of `jobs` comes
 * after, directly or through other queued jobs. A record that cannot be read is passed over.
 */
void askers_find(struct ids *askers, struct caller *caller, const struct ids *jobs);

#endif
