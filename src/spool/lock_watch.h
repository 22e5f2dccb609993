/* Sleeping until the process that has a role in the spool ends: see spool/role.h. */
#ifndef SPOOL_LOCK_WATCH_H
#define SPOOL_LOCK_WATCH_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/clock.h"

/* Poll `fd`, and wake no later than lock_watch_deadline(). */
struct lock_watch {
	int fd;
	pid_t pid;
	bool held;
};

#define LOCK_WATCH_NONE ((struct lock_watch){ .fd = -1 })

/* NEVER, unless the holder is a process that no descriptor can watch. */
msec lock_watch_deadline(const struct lock_watch *watch);
void lock_watch_end(struct lock_watch *watch);

#endif
