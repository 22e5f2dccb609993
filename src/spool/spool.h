/* The spool, errand-spool(5). Only this directory knows its paths and formats. */
#ifndef SPOOL_SPOOL_H
#define SPOOL_SPOOL_H

#include <stdbool.h>

#include "base/error.h"
#include "config/settings.h"

/*
 * Raise this whenever a record gains an event, a field or a word that an earlier release would skip
 * or could not read. That is what makes an earlier release's runner give way.
 */
enum {
	SPOOL_FORMAT = 2
};

/* A process opens a spool once: closing any descriptor of `locks` would drop all its locks. */
struct spool {
	char *path; /* absolute */
	const struct settings *settings;
	int directory, locks;
	int journal;	/* opened when first needed */
	int unwritable; /* the errno, if it can only be read */

	/* How long to wait for a lock whose holder may be stopped, before SPOOL_BUSY; 0 is for
	 * ever. */
	msec lock_timeout;

	/* The runner looks when this process has finished, and need not be woken before. */
	bool runners_child;

	/* It must finish its work after an upgrade, so it skips lines that it is too old to read.
	 */
	bool skips_newer_lines;

	int last_dir; /* where a record was last found, and the next is first looked for */
};

/* What came of reading something in the spool. Every failure is negative, and sets the error. */
enum spool_status {
	SPOOL_OK = 0,
	SPOOL_FAILED = -1,
	SPOOL_MISSING = -2,
	SPOOL_DAMAGED = -3,
	SPOOL_BUSY = -4, /* its lock was held for longer than the spool's `lock_timeout` */
	SPOOL_NEWER = -5 /* a later release wrote it, after this process had opened the spool */
};

/* Whether reading it again would be no use. */
static inline bool spool_is_lost(enum spool_status status)
{
	return status == SPOOL_MISSING || status == SPOOL_DAMAGED;
}

/* A path within the spool. None holds more of a user's text than a bounded, tamed name. */
struct spool_path {
	char text[192];
};

struct spool_path spool_path_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* Opens $ERRAND_SPOOL or the default, making it if need be. The settings must outlive it. */
int spool_open(struct spool *spool, const struct settings *settings);

/* Whether spool_open() would find one, and so make nothing. */
bool spool_exists(void);

/* Opens one that exists. */
int spool_reopen(struct spool *spool, const char *path, const struct settings *settings);
void spool_close(struct spool *spool);

/* Whether a later release has taken the spool over since this process opened it. */
bool spool_is_newer(const struct spool *spool);

/* Marks the spool as of SPOOL_FORMAT, after which earlier releases refuse to open it. */
int spool_upgrade(const struct spool *spool);

/* In a forked child: closes every descriptor from 3 up but the spool's own, and `keep`. */
void spool_after_fork(struct spool *spool, int keep);

/* Fails if it has been deleted, or can only be read. */
int spool_check(const struct spool *spool);

/* error_system(), naming the place in full. */
int spool_fail(const struct spool *spool, const char *action, const char *path);

/* These do nothing with `sync = no`. */
int spool_sync(const struct spool *spool, int fd, const char *path);
int spool_sync_directory(const struct spool *spool, const char *path);

/* flock(), within the spool's `lock_timeout`. */
enum spool_status spool_flock(const struct spool *spool, int fd, int operation, const char *path);

/* Opens and locks a file or directory. Returns the descriptor, or an enum spool_status. */
int spool_open_locked(const struct spool *spool, const char *path, int flags, int operation);

/* Makes or replaces a symbolic link in one step; and reads one, or gives "". */
int spool_link(const struct spool *spool, const char *path, const char *target);
struct spool_path spool_read_link(const struct spool *spool, const char *path);

/* How long ago it was modified, or NEVER. A time in the future counts as far off too. */
msec spool_age(const struct spool *spool, const char *path);

/* Fails if the spool's disk has no room for one more block. It leaves no file behind. */
int spool_check_room(const struct spool *spool);

#endif
