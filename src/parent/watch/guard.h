/* A process that closes the caller as an owner if the caller is killed before it can. */
#ifndef PARENT_WATCH_GUARD_H
#define PARENT_WATCH_GUARD_H

#include "caller/caller.h"

/* Returns the descriptor that the guard waits on, or -1. The guard is not the caller's child. */
int guard_start(struct caller *caller);

/* Names the watched program, which may outlive the caller and start more jobs. */
void guard_set_program(int guard, pid_t program);
void guard_dismiss(int *guard);

#endif
