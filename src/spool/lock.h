/*
 * Named locks: bytes of one file, locked with fcntl(), which the kernel releases when the holder
 * dies. src/README lists who holds each. Code outside this directory uses spool/role.h instead.
 */
#ifndef SPOOL_LOCK_H
#define SPOOL_LOCK_H

#include <stdint.h>

#include "job/ids.h"
#include "spool/lock_watch.h"
#include "spool/spool.h"

/* The order is part of the format. The key is a job's id unless the comment names another. */
enum lock {
	LOCK_RUNNER, /* key 0, and also the runner's SPOOL_FORMAT */
	LOCK_SUBMIT, /* key 0 */
	LOCK_KEEPER,
	LOCK_PUSHER, /* lock_key(owner) */
	LOCK_HOLD,
	LOCK_CLAIM,
	LOCK_LEND,
	LOCK_OWNER_WAIT,   /* lock_key(owner) */
	LOCK_FOLLOW,	   /* a job's id combined with a FIFO's number */
	LOCK_ELECTION,	   /* key 0 */
	LOCK_WAKER,	   /* lock_key(owner) */
	LOCK_WAKEUP,	   /* a FIFO's number */
	LOCK_WAKEUP_MINOR, /* a FIFO's number */
	LOCK_WORKTREE,	   /* lock_key() of a worktree's path, or of its .info file to reserve it */
	LOCK_ATTACH,
	LOCK_SHORTAGE /* an errno value */
};

int64_t lock_key(const char *text);

/* lock_take() fails at once if the lock is held. lock_await() and lock_share() wait. */
bool lock_take(const struct spool *spool, enum lock lock, int64_t key);
bool lock_await(const struct spool *spool, enum lock lock, int64_t key);
bool lock_share(const struct spool *spool, enum lock lock, int64_t key);
void lock_drop(const struct spool *spool, enum lock lock, int64_t key);

/*
 * Whether another process holds the lock. *pid, unless NULL, becomes that process's id, or 0 if it
 * is in another PID namespace.
 */
bool lock_held(const struct spool *spool, enum lock lock, int64_t key, pid_t *pid);

/* Whether another process holds the lock for any job. */
bool lock_held_for_any(const struct spool *spool, enum lock lock);

/* Adds every key from `first` to `last` for which another process holds the lock. */
void lock_list(const struct spool *spool, enum lock lock, int64_t first, int64_t last,
	       struct ids *keys);

/* Returns whether the lock is held, and points the watch at its present holder. */
bool lock_watch_update(struct lock_watch *watch, const struct spool *spool, enum lock lock,
		       int64_t key);

#endif
