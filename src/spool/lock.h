/* Who is alive and doing what: bytes of one file, locked with fcntl() and let go of by dying. */
#ifndef SPOOL_LOCK_H
#define SPOOL_LOCK_H

#include <stdint.h>
#include <sys/types.h>

#include "job/ids.h"
#include "spool/spool.h"

/* The order is part of the format. The key is a job's id unless it says otherwise. */
enum lock {
	LOCK_RUNNER,	  /* key 0 */
	LOCK_SUBMIT,	  /* key 0; shared by commands that are making work */
	LOCK_KEEPER,	  /* of that job */
	LOCK_PUSHER,	  /* key lock_key(owner): a push is under way */
	LOCK_HOLD,	  /* shared by the job's waiters, to hold back its push */
	LOCK_CLAIM,	  /* its notices are being handed over */
	LOCK_LEND,	  /* shared: the job is blocked in `errand wait` */
	LOCK_LEAD,	  /* key lock_key(owner); shared: that owner is */
	LOCK_FOLLOW,	  /* key of a job and a bell, which rings for that job's output */
	LOCK_ELECTION,	  /* key 0; a runner is getting ready to take LOCK_RUNNER */
	LOCK_WAKER,	  /* key lock_key(owner): a hook waits to wake that owner */
	LOCK_WAKEUP,	  /* key its number: someone sleeps on it */
	LOCK_WAKEUP_MINOR /* the same, and wants minor news too */
};

int64_t lock_key(const char *owner);

/* The first never waits. The third does only for LOCK_SUBMIT, while a runner leaves. */
bool lock_take(const struct spool *spool, enum lock lock, int64_t key);
bool lock_await(const struct spool *spool, enum lock lock, int64_t key);
bool lock_share(const struct spool *spool, enum lock lock, int64_t key);
void lock_drop(const struct spool *spool, enum lock lock, int64_t key);

/* Whether another process holds it. *pid, unless NULL, is 0 if that one is out of sight. */
bool lock_held(const struct spool *spool, enum lock lock, int64_t key, pid_t *pid);

/* Whether another process holds it for any job. */
bool lock_held_for_any(const struct spool *spool, enum lock lock);

/* Adds every key from `first` to `last` for which another process holds it. */
void lock_list(const struct spool *spool, enum lock lock, int64_t first, int64_t last,
	       struct ids *keys);

/* A watch on the holder of a lock. Poll `fd`, and wake no later than lock_watch_deadline(). */
struct lock_watch {
	int fd;
	pid_t pid;
	bool held;
};

#define LOCK_WATCH_NONE ((struct lock_watch){ .fd = -1 })

/* Returns whether the lock is held, and leaves the vigil on whoever holds it now. */
bool lock_watch_update(struct lock_watch *watch, const struct spool *spool, enum lock lock,
		       int64_t key);

/* NEVER, unless the holder is one that no descriptor can watch. */
msec lock_watch_deadline(const struct lock_watch *watch);
void lock_watch_end(struct lock_watch *watch);

#endif
