#include "spool/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "os/process.h"

enum {
	KEY_BITS = 56
};

static struct flock byte_of(enum lock lock, int64_t key, short type)
{
	return (struct flock){ .l_type = type,
			       .l_whence = SEEK_SET,
			       .l_start = (off_t)lock << KEY_BITS | key,
			       .l_len = 1 };
}

int64_t lock_key(const char *text)
{
	return text ? (int64_t)(text_hash(TEXT_HASH_START, text, strlen(text)) >> (64 - KEY_BITS))
		    : 0;
}

static bool set(const struct spool *spool, int command, struct flock byte)
{
	int status;

	while ((status = fcntl(spool->locks, command, &byte)) < 0 && errno == EINTR)
		;
	return status == 0;
}

bool lock_take(const struct spool *spool, enum lock lock, int64_t key)
{
	return set(spool, F_SETLK, byte_of(lock, key, F_WRLCK));
}

bool lock_await(const struct spool *spool, enum lock lock, int64_t key)
{
	return set(spool, F_SETLKW, byte_of(lock, key, F_WRLCK));
}

bool lock_share(const struct spool *spool, enum lock lock, int64_t key)
{
	return set(spool, F_SETLKW, byte_of(lock, key, F_RDLCK));
}

void lock_drop(const struct spool *spool, enum lock lock, int64_t key)
{
	set(spool, F_SETLK, byte_of(lock, key, F_UNLCK));
}

bool lock_held(const struct spool *spool, enum lock lock, int64_t key, pid_t *pid)
{
	struct flock byte = byte_of(lock, key, F_WRLCK);
	bool held = fcntl(spool->locks, F_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;

	if (pid)
		*pid = held && byte.l_pid > 0 ? byte.l_pid : 0;
	return held;
}

bool lock_held_for_any(const struct spool *spool, enum lock lock)
{
	struct flock range = byte_of(lock, 1, F_WRLCK);

	range.l_len = JOB_ID_MAX;
	return fcntl(spool->locks, F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/* F_GETLK reports any one lock in a range, not the lowest, so search both sides of that lock. */
void lock_list(const struct spool *spool, enum lock lock, int64_t first, int64_t last,
	       struct ids *keys)
{
	while (first <= last) {
		struct flock range = byte_of(lock, first, F_WRLCK);
		off_t base = range.l_start - first;

		range.l_len = last - first + 1;
		if (fcntl(spool->locks, F_GETLK, &range) < 0 || range.l_type == F_UNLCK)
			return;

		int64_t key = range.l_start - base > first ? range.l_start - base : first;

		lock_list(spool, lock, first, key - 1, keys);
		ids_add(keys, key);
		first = key + 1;
	}
}

static bool has_ended(int fd)
{
	return poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 0) > 0;
}

bool lock_watch_update(struct lock_watch *watch, const struct spool *spool, enum lock lock,
		       int64_t key)
{
	pid_t holder;

	if (watch->fd >= 0 && has_ended(watch->fd))
		lock_watch_end(watch);

	/*
	 * Check the lock again after opening its holder: if that pid still holds it, the pid was
	 * not reused in between.
	 */
	while (lock_held(spool, lock, key, &holder)) {
		if (watch->held && watch->pid == holder)
			return true;
		lock_watch_end(watch);
		*watch = (struct lock_watch){ holder ? process_open(holder) : -1, holder, true };
	}
	lock_watch_end(watch);
	return false;
}

msec lock_watch_deadline(const struct lock_watch *watch)
{
	return watch->held && watch->fd < 0 ? clock_steady() + SECOND : NEVER;
}

void lock_watch_end(struct lock_watch *watch)
{
	file_close(&watch->fd);
	*watch = LOCK_WATCH_NONE;
}
