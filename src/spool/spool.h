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

	/* How long to wait for a file's lock before failing with SPOOL_BUSY; 0 is no limit. */
	msec lock_timeout;

	/* With no `lock_timeout`: say on stderr which lock is awaited, if that takes seconds. */
	bool names_slow_lock;

	/*
	 * This is a keeper, whose writes do not wake the runner: that reads the journal anyway when
	 * the attempt ends. For a write that cannot wait, call wakeup_runner().
	 */
	bool runners_child;

	/* This process must finish its work after an upgrade, so it skips newer lines. */
	bool skips_newer_lines;

	int last_dir; /* where the last record was found; the next search starts there */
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

/* Whether the failure is permanent, so that trying again is no use. */
static inline bool spool_is_lost(enum spool_status status)
{
	return status == SPOOL_MISSING || status == SPOOL_DAMAGED;
}

/* A path within the spool. It always fits: a user's text appears only as a short, escaped name. */
struct spool_path {
	char text[192];
};

struct spool_path spool_path_printf(const char *format, ...) PRINTF_LIKE(1, 2);

/* Opens $ERRAND_SPOOL or the default, making it if need be. The settings must outlive it. */
int spool_open(struct spool *spool, const struct settings *settings);

/* Whether there is a spool already, so that spool_open() would create nothing. */
bool spool_exists(void);

/* Opens the spool at `path`, which must exist. */
int spool_reopen(struct spool *spool, const char *path, const struct settings *settings);
void spool_close(struct spool *spool);

/* Whether a later release has taken the spool over since this process opened it. */
bool spool_is_newer(const struct spool *spool);

/* Marks the spool as of SPOOL_FORMAT, after which earlier releases refuse to open it. */
int spool_upgrade(const struct spool *spool);

/* In a forked child: closes every descriptor from 3 up but the spool's own, and `keep`. */
void spool_after_fork(struct spool *spool, int keep);

/* Fails if the spool has been deleted, or is read-only. */
int spool_check(const struct spool *spool);

/* Like error_system(), with the message "cannot ACTION SPOOL/PATH". */
int spool_fail(const struct spool *spool, const char *action, const char *path);

/* These do nothing with `sync = no`. */
int spool_sync(const struct spool *spool, int fd, const char *path);
int spool_sync_directory(const struct spool *spool, const char *path);

/* flock(), within the spool's `lock_timeout`. */
enum spool_status spool_flock(const struct spool *spool, int fd, int operation, const char *path);

/* Opens and locks a file or directory. Returns the descriptor, or an enum spool_status. */
int spool_open_locked(const struct spool *spool, const char *path, int flags, int operation);

/* Makes or replaces a symbolic link in one step. */
int spool_link(const struct spool *spool, const char *path, const char *target);

/* The link's target, or "" if there is no such link. */
struct spool_path spool_read_link(const struct spool *spool, const char *path);

/* How far the file's modification time is from now, in either direction; NEVER if it is missing. */
msec spool_age(const struct spool *spool, const char *path);

/* Fails if the spool's disk has no room for one more block. It leaves no file behind. */
int spool_check_room(const struct spool *spool);

#endif
