/* Waiting beside an idle session for a notice to wake it with. */
#ifndef PARENT_HOOK_WAKER_H
#define PARENT_HOOK_WAKER_H

#include "caller/caller.h"

/*
 * Returns 1 once it has written notices on stderr. Returns 0 if none is to come, the owner has a
 * waker already, or the session, which is process `host`, has ended. It is no `wait`: it holds
 * back neither a push nor a team's notice.
 */
int waker_run(struct caller *caller, pid_t cli);

#endif
