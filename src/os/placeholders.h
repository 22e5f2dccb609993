/*
 * Empty directories that stand in for missing paths, so that a sandbox has something to mount
 * read-only there. Several processes may share one, and the last to let go removes it.
 */
#ifndef OS_PLACEHOLDERS_H
#define OS_PLACEHOLDERS_H

#include "base/list.h"

/* A zeroed one is empty. */
struct placeholders {
	struct list paths;
	int *fds; /* one for each path, with a shared lock */
	size_t count;
};

/* Makes a placeholder if `path` is missing, or shares the one that is there. */
void placeholders_hold(struct placeholders *held, const char *path);

/* A placeholder in which somebody has put a file stays. */
void placeholders_release(struct placeholders *held);

#endif
